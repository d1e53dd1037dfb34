import sqlite3
from contextlib import closing

import pytest
from usearch.index import Index

from spanlore import KnowledgeBase


@pytest.mark.parametrize("replacing", [False, True])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "Zorvane was treated for gout."),
        ("a.csv", "id,name,description\n1,Zorvane,gout\n"),
        (
            "a.jsonl",
            '{"text": "Zorvane has gout.", "entities": [{"start": 0, "end": 7, "label": "x", "links": [{"id": "1"}]}]}',
        ),
    ],
)
def test_no_removed_word_is_left_in_the_file(file, tmp_path, name, content, replacing):
    kb, terms = KnowledgeBase(tmp_path / "notes.kb"), name.endswith("csv")
    kb.add(file(name, content), terms=terms)
    kb.add(file("b.txt", "Lulea is a port. " * 500))
    if replacing:
        kb.add(file(name, content.replace("Zorvane", "Halvexa").replace("gout", "mumps")), terms=terms)
    else:
        kb.remove(tmp_path / name)
    left = b"".join(path.read_bytes() for path in tmp_path.glob("notes.kb*")).lower()
    assert (b"zorva" in left, b"gout" in left, bool(kb.search("Lulea"))) == (False, False, True)


def test_nor_of_one_list_among_others(file, tmp_path):
    kb = KnowledgeBase(tmp_path / "terms.kb")
    kb.add(file("a.txt", "Zorvane pump"), file("b.txt", "Halvex pump"), terms=True)
    kb.remove(tmp_path / "a.txt")
    assert [found.text for found in kb.search("pump")] == ["Halvex pump"]
    assert b"zorva" not in kb.path.read_bytes().lower()


def test_nor_its_vectors_in_the_dense_index_or_the_cache(file, tmp_path, encoder, monkeypatch):
    def vectors():
        with closing(sqlite3.connect(tmp_path / "cache" / "keys-1.sqlite")) as cache:
            (cached,) = cache.execute("SELECT count(*) FROM entries").fetchone()
        return len(Index.restore(next(tmp_path.glob("notes.kb.index/*/sentences")))), cached

    monkeypatch.setenv("SPANLORE_CACHE", str(tmp_path / "cache"))
    kb = KnowledgeBase(tmp_path / "notes.kb")
    kb.add(file("a.txt", "Zorvane lives in Ostby."), file("b.txt", "Ostby is a village."))
    kb.index(encoder)
    kb.search("Ostby", encoder=encoder)
    assert vectors() == (2, 2)
    kb.remove(tmp_path / "a.txt")
    assert vectors() == (1, 1)
    assert [found.text for found in kb.search("Ostby", encoder=encoder, dense=True)] == [
        "Ostby is a village."
    ]
