import bz2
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
DUMP = (
    '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.10/">'
    "<siteinfo><namespaces><namespace>Talk</namespace></namespaces></siteinfo>"
    + "".join(
        f"<page><title>{t}</title><revision><text>{escape(m)}</text></revision></page>"
        for t, m in PAGES.items()
    )
    + "</mediawiki>"
)
TRIPLES = "# a comment\n" + "".join(
    f"<http://dbpedia.org/resource/{title}> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> "
    f"<http://dbpedia.org/ontology/{kind}> .\n"
    for title, kind in TYPES
)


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
