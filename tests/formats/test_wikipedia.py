import bz2
from pathlib import Path
from xml.sax.saxutils import escape

import pytest
from support import marked

import spanlore

PAGES = {
    "Ostby": (
        "{{Infobox|mayor=[[Ada Roe]]}}\n== [[Orvo]] ==\n[[File:a.png|thumb|[[Ada Roe]] at home]]\n"
        "'''Ostby''' has a [[mayor]], [[ada_Roe#Life|''Roe'']].<ref>[[Orvo]]</ref> It lies on the [[Tarn]]. "
        "Two [[Orvo]]s &amp; [[Ben]] stay.\n[[Category:Towns]] [[de:Ostby]]"
    ),
    "Orvo": "#REDIRECT [[Orvo (société)]]",
    "Talk:Ostby": "Ask [[Ada Roe]].",
}
TYPES = [
    ("Ada_Roe", "Person"),
    ("Ada_Roe", "Mayor"),
    ("Ines", "Person"),
    ("Orvo_%28soci%C3%A9t%C3%A9%29", "Company"),
]
SAMPLES = Path(__file__).parents[3] / "shared/data/formats"
DUMP = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">'
    "<siteinfo><namespaces><namespace>Talk</namespace></namespaces></siteinfo>"
    + "".join(
        f"<page><title>{t}</title><revision><text>{escape(m)}</text></revision></page>"
        for t, m in PAGES.items()
    )
    + "</mediawiki>"
)


def triples(types):
    return "".join(
        f"<http://dbpedia.org/resource/{title}> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> "
        f"<http://dbpedia.org/ontology/{kind}> .\n"
        for title, kind in types
    )


TRIPLES = "# a comment\n" + triples(TYPES)


def test_links_become_typed_entities(cli, file, tmp_path):
    dump = file("dump.xml.bz2", bz2.compress(DUMP.encode()))
    outcome = cli("weak-corpus", dump, file("types.nt", TRIPLES), "-o", tmp_path / "weak.jsonl")
    assert spanlore.read(tmp_path / "weak.jsonl") == [
        marked("Ostby has a mayor, [Roe|Mayor].", id="Ostby#1"),
        marked("Two [Orvos|Company] & [Ben|ENTITY] stay.", id="Ostby#3"),
    ]
    assert "link to nothing typed: 1" in outcome.err


@pytest.mark.parametrize(
    ("dump", "types", "message"),
    [
        (DUMP[:-20], TRIPLES, "not a whole XML dump"),
        (DUMP, "a,b\n", "not N-Triples"),
        (DUMP, "", "no link leads"),
    ],
    ids=["cut", "not triples", "no match"],
)
def test_bad_inputs(cli, file, tmp_path, dump, types, message):
    outcome = cli(
        "weak-corpus", file("dump.xml", dump), file("types.nt", types), "-o", tmp_path / "weak.jsonl"
    )
    assert outcome.code == 2
    assert message in outcome.err


@pytest.mark.skipif(not SAMPLES.exists(), reason="needs samples of the real dumps")
def test_a_real_dump_pretrains_a_tagger(cli, encoder, file, tmp_path):
    """The sample of types shares no title with the sample of articles, so a few are added."""
    dump, corpus = SAMPLES / "wikipedia/enwiki-20090902-pages-articles-sample.xml", tmp_path / "weak.jsonl"
    more = triples([("Emma_Goldman", "Person"), ("William_Godwin", "Person"), ("Spanish_Civil_War", "Event")])
    types = file("types.nt", (SAMPLES / "dbpedia/dbpedia_3.4_instancetype_en.nt").read_text() + more)
    assert cli("weak-corpus", dump, types, "-o", corpus).code == 0
    options = ("--method", "tagger", "--encoder", encoder, "--epochs", 1)
    assert cli("pretrain", corpus, "-o", tmp_path / "base", *options).code == 0
    assert {"Person", "Event"} <= set(spanlore.load(tmp_path / "base").labels)
