import gzip
import json
import resource
import shutil
import sqlite3
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import marked

from spanlore import Document, KnowledgeBase, SpanloreError
from spanlore.knowledge import writer
from spanlore.knowledge.passages import passages_of
from spanlore.knowledge.store import Store

LONG = " ".join(f"word{number}" for number in range(48 * 200))


@pytest.fixture
def kb(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return KnowledgeBase("notes.kb")


@pytest.fixture
def short_transactions(monkeypatch):
    monkeypatch.setattr(writer, "_BATCH", 10)
    monkeypatch.setattr(writer, "_SECONDS_BETWEEN_COMMITS", 0)


def sources(kb, query):
    return [passage.source for passage in kb.search(query)]


@given(st.integers(0, 300), st.sampled_from(["w{} ", "{}\n", "दिल्ली{} "]))
def test_passages_have_64_tokens_and_share_16(count, word):
    words = [word.format(number) for number in range(count)]
    passages = [passage.text.split() for passage in passages_of(Document(" " + "".join(words)), "a")]
    assert all(len(passage) == 64 for passage in passages[:-1])
    assert all(len(passage) <= 64 for passage in passages)
    assert [w for number, passage in enumerate(passages) for w in passage[16 if number else 0 :]] == "".join(
        words
    ).split()


def test_unspaced_text_is_counted_by_character():
    assert [len(passage.text) for passage in passages_of(Document("林" * 100), "a")] == [64, 52]


def test_labelled_text_is_cut_by_sentence_and_keeps_its_labels():
    passages = passages_of(marked("[Ada|PER] left. It rained in [Ostby|LOC]."), "a")
    assert [[p.text[e.start : e.end] for e in p.entities] for p in passages] == [["Ada"], ["Ostby"]]


def test_kinds_of_file(kb, file):
    file("notes/a.md", "# Orvo\nOrvo makes pumps.".encode("utf-16"))
    file("notes/b.jsonl.gz", gzip.compress(json.dumps({"id": "x", "text": "Halvex makes seals."}).encode()))
    file("notes/c.conll", "Vantor B-ORG\nmakes O\n")
    assert kb.add("notes").added == 3
    assert sorted(sources(kb, "makes")) == ["notes/a.md", "notes/b.jsonl.gz#x", "notes/c.conll#1"]
    assert [(e.text, e.label) for e in kb.search("vantor")[0].entities] == [("Vantor", "ORG")]
    assert (kb.info()["passages"], kb.info()["labelled_passages"]) == (3, 1)


def test_adding_is_incremental(kb, file, tmp_path):
    file("notes/a.txt", "Orvo makes pumps.")
    file("notes/b.txt", "Halvex makes seals.")
    kb.add("notes")
    assert sources(kb, "pumps") == ["notes/a.txt"]
    file("notes/a.txt", "Orvo makes hoses.")
    changes = kb.add(tmp_path / "notes")
    assert (changes.added, changes.replaced, changes.unchanged) == (0, 1, 1)
    assert (sources(kb, "pumps"), len(sources(kb, "hoses"))) == ([], 1)
    shutil.rmtree("notes")
    assert kb.remove("notes/b.txt") == 1
    assert sources(kb, "seals") == []
    with pytest.raises(SpanloreError, match="holds no file at note"):
        kb.remove("note")
    assert kb.remove("notes") == 1
    assert kb._store.rows("SELECT count(*) FROM raw_index WHERE raw_index MATCH 'makes'") == [(0,)]


@pytest.mark.parametrize(
    "query", ["X-200", '"X-200', "x 200*", "NEAR(X-200", "杭州", "दिल्ली", "서울", "กรุงเทพ", "cafe", "ＡＢＣ"]
)
def test_queries_are_words_in_any_script(kb, file, query):
    file("notes/a.txt", "The X-200 café ABC. 林美玲在杭州工作。वह दिल्ली में है। 서울에서 ไปกรุงเทพมา")
    file("notes/b.txt", "Other text. 苏州 दल 울산")
    kb.add("notes")
    assert sources(kb, query) == ["notes/a.txt"]


@given(st.text() | st.text('"*()^:-+ ANDORT\0\ud83d'))
def test_no_query_is_syntax(query):
    store = Store.in_memory([Document("pump")], "a")
    assert {p.text for p in store.with_phrase(query, False) + store.with_rare_terms(query, False)} <= {"pump"}


def test_rare_words_outweigh_common_ones():
    store = Store.in_memory([Document("Orvo story"), *(Document(f"pump seal {n}") for n in range(300))], "a")
    assert store.with_rare_terms("The Orvo pump seal", False)[0].text == "Orvo story"


def test_a_bad_file_stops_no_other_and_keeps_its_old_version(kb, file):
    file("notes/a.jsonl", '{"text": "old"}')
    kb.add("notes")
    file("notes/a.jsonl", '{"text": "new"}\n{')
    file("notes/b.txt", "other")
    with pytest.raises(SpanloreError, match=r"a\.jsonl, line 2.*1 of 2 files"):
        kb.add("notes")
    assert [len(sources(kb, word)) for word in ("old", "new", "other")] == [1, 0, 1]


KILLED_ADD = """
import os, spanlore
from spanlore.knowledge import writer
writer._BATCH, writer._SECONDS_BETWEEN_COMMITS, indexed = 10, 0, writer.indexed
writer.indexed = lambda text: os._exit(9) if "word5000" in text else indexed(text)
spanlore.KnowledgeBase("notes.kb").add("a.txt")
"""


def test_a_kill_loses_nothing_and_the_same_command_finishes(kb, file):
    kb.add(file("a.txt", "old"))
    file("a.txt", LONG)
    assert subprocess.run([sys.executable, "-c", KILLED_ADD]).returncode == 9
    assert (len(sources(kb, "old")), sources(kb, "word1"), kb.info()["unfinished_files"]) == (
        1,
        [],
        ["a.txt"],
    )
    assert kb.add("a.txt").replaced == 1
    assert kb._store.rows("SELECT count(*), count(DISTINCT text), max(id) FROM passages") == [(200, 200, 201)]
    assert sources(kb, "word1") == ["a.txt"]


@pytest.mark.usefixtures("short_transactions")
def test_a_full_disk_loses_nothing(kb, file):
    kb.add(file("a.txt", "old"))
    file("b.txt", LONG)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (kb.info()["bytes"] + 60_000, limits[1]))
    try:
        with pytest.raises(SpanloreError, match="Free some space"):
            kb.add("b.txt")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(sources(kb, "old")) == 1
    kb.add("b.txt")
    assert kb.info()["passages"] == 201


@pytest.mark.usefixtures("short_transactions")
def test_a_reader_works_during_a_write_and_never_sees_half_a_file(kb, file, monkeypatch):
    kb.add(file("a.txt", "word1 old"))
    reader, seen = KnowledgeBase(kb.path), set()
    monkeypatch.setattr(
        writer, "indexed", lambda text: seen.add(tuple(p.text for p in reader.search("word1"))) or text
    )
    kb.add(file("a.txt", LONG))
    assert seen == {("word1 old",)}
    assert [passage.text.split() for passage in reader.search("word1")] == [LONG.split()[:64]]


def test_a_read_only_base_can_be_searched(kb, file, monkeypatch):
    kb.add(file("a.txt", "Orvo"))
    connect = sqlite3.connect  # file modes do not bind root, so open it as SQLite opens a protected file
    monkeypatch.setattr(
        sqlite3, "connect", lambda path, **options: connect(f"file:{path}?mode=ro", uri=True, **options)
    )
    assert len(KnowledgeBase(kb.path).search("orvo")) == 1
    with pytest.raises(SpanloreError, match="read-only"):
        kb.add(file("b.txt", "Halvex"))


def test_a_newer_format_is_refused(kb, file):
    kb.add(file("a.txt", "Orvo"))
    sqlite3.connect(kb.path).execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(SpanloreError, match="newer spanlore"):
        KnowledgeBase(kb.path).search("orvo")
