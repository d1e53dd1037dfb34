import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import marked, named

import spanlore
from spanlore import Document, SpanloreError

CLEAN = "José\tB-PER\nRoe\tI-PER\nleft\tO\n,\tO\nOstby\tB-LOC\n\nIt\tO\nrained\tO\n"
EXPECTED = [("José Roe left , Ostby", [("José Roe", "PER"), ("Ostby", "LOC")]), ("It rained", [])]


def content(path):
    return [(document.text, named(document)) for document in spanlore.read(path)]


def rows(template):
    return "\n".join(line and template.format(*line.split("\t")) for line in CLEAN.split("\n"))


VARIANTS = {
    "spaces": rows("{0}   {1} "),
    "tabs and spaces mixed": CLEAN.replace("\tO", " O"),
    "tag first": rows("{1}\t{0}"),
    "extra columns": rows("{0} NNP B-NP {1}"),
    "numbered": rows("1\t{0}\t{1}"),
    "column after the tag": rows("{0}\t{1}\t_"),
    "commas": rows('"{0}",{1}').replace("\n\n", "\n,\n"),
    "quoted": rows('"{0}"\t"{1}"'),
    "semicolons": rows("{0};{1}"),
    "header": "Token\tTag\n" + CLEAN,
    "comments": "# text = José\n# id 1\n" + CLEAN,
    "one mark": "-DOCSTART- -X- O\n\n" + CLEAN,
    "blank rows": "\n\n" + CLEAN.replace("\n\n", "\n \n\t\n\n"),
    "lower-case prefixes": CLEAN.replace("B-", "b-").replace("I-", "i-").replace("\tO", "\to"),
    "bare IO": CLEAN.replace("B-", "").replace("I-", ""),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    **{encoding: CLEAN.encode(encoding) for encoding in ("utf-8-sig", "utf-16", "cp1252")},
}


@pytest.mark.parametrize("name", ["data.conll", "DATA.TXT"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_files_as_people_save_them(file, variant, name):
    assert content(file(name, VARIANTS[variant])) == EXPECTED


def test_compressed(file):
    assert content(file("data.conll.gz", gzip.compress(CLEAN.encode()))) == EXPECTED


@pytest.mark.parametrize(
    "tags",
    [
        "B-X I-X I-X B-X B-X O",
        "I-X I-X I-X B-X B-X O",
        "B-X I-X E-X S-X S-X O",
        "B-X I-X L-X U-X U-X O",
        "B-X M-X E-X S-X S-X O",
    ],
)
def test_schemes(file, tags):
    text = "".join(f"{token} {tag}\n" for token, tag in zip("abcdef", tags.split(), strict=True))
    assert content(file("a.conll", text))[0][1] == [("a b c", "X"), ("d", "X"), ("e", "X")]


def test_odd_tokens_and_labels(file):
    text = "#win\tB-O\n#\tO\n10\u00a0000\tB-to.city name\nO\tO\n# a comment\n"
    assert content(file("a.conll", text)) == [
        ("#win # 10\u00a0000 O", [("#win", "O"), ("10\u00a0000", "to.city name")])
    ]


@pytest.mark.parametrize("row", ["left", "left\tPER", "New\tYork\tB-LOC", "left\tB-"])
def test_a_malformed_row_is_named(file, row):
    with pytest.raises(SpanloreError, match=r"a\.txt, line 3: found .* expected 2 columns"):
        spanlore.read(file("a.txt", CLEAN.replace("left\tO", row)))


def test_a_title_is_named(file):
    with pytest.raises(SpanloreError, match="line 1: found 'My labelled data'"):
        spanlore.read(file("a.conll", "My labelled data\n" + CLEAN))


@pytest.mark.parametrize(
    "prose", ["Send an e-mail", "Blood type O\nis common here", "Dear Ada\nuse e-mail\nThanks again\n"]
)
def test_prose_is_not_taken_for_columns(file, prose):
    assert spanlore.read(file("a.txt", prose))[0].text == prose


tokens = st.tuples(
    st.sampled_from(["Ada", "#", "O", "林", "X-2", ".", "a b", "B-52", "7"]),
    st.sampled_from(["O", "O", "B-a", "I-a", "B-b c"]),
)


@given(
    documents=st.lists(
        st.lists(st.lists(tokens, min_size=1, max_size=5), min_size=1, max_size=3), min_size=1, max_size=3
    )
)
def test_round_trip_through_both_formats(file, tmp_path, documents):
    mark = "-DOCSTART-\tO\n\n"
    text = "".join(mark + "".join("".join(f"{t}\t{g}\n" for t, g in s) + "\n" for s in d) for d in documents)
    original = spanlore.read(file("in.conll", text + mark))
    assert [len(document.sentences) for document in original] == list(map(len, documents))
    spanlore.write(original, tmp_path / "a.jsonl", overwrite=True)
    spanlore.write(spanlore.read(tmp_path / "a.jsonl"), tmp_path / "b.conll", overwrite=True)
    assert spanlore.read(tmp_path / "b.conll") == original


def test_raw_text_is_cut_so_that_every_entity_fits(tmp_path):
    notices = spanlore.write(
        [marked("Two [Halvex|ORG]es saw [Panic! At\nHome|BAND]."), Document(" ")], tmp_path / "a.conll"
    )
    assert content(tmp_path / "a.conll")[0][1] == [("Halvex", "ORG"), ("Panic ! At Home", "BAND")]
    assert [notice.kind for notice in notices] == ["blank-lost"]
