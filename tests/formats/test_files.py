import gzip

import pytest

import spanlore
from spanlore import Document, SpanloreError


def test_a_folder_gives_a_document_a_text_file_in_name_order(file, tmp_path):
    for name, content in {
        "b.txt": "two\r\n",
        "a.MD": "one",
        "c/d.txt": "",
        "e.png": b"\0",
        ".git/x.txt": "no",
    }.items():
        file(f"notes/{name}", content)
    corpus = spanlore.read(tmp_path / "notes")
    assert [document.text for document in corpus] == ["one", "two\r\n", ""]
    assert [notice.places for notice in corpus.notices] == [[str(tmp_path / "notes/e.png")]]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", "", "is empty"),
        ("a.conll", "\n-DOCSTART- O\n", "is empty"),
        ("a.txt", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "is binary"),
        ("a.jsonl", bytes(64), "is binary"),
        ("a.txt.gz", gzip.compress(b"words " * 999)[:30], "cannot be read"),
        ("a.rtf", "{\\rtf1 Ada left}", "--format text"),
    ],
)
def test_unreadable_files(file, name, content, message):
    with pytest.raises(SpanloreError, match=f"{name}: .*{message}"):
        spanlore.read(file(name, content))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_file_longer_than_the_sample_that_settles_its_encoding(file, encoding):
    text = "a" + "林美玲在杭州。\n" * 80_000
    assert spanlore.read(file("a.txt", text.encode(encoding)))[0].text == text


def test_a_named_format_overrides_recognition(file):
    assert spanlore.read(file("a.txt", '{"text": "x"}'), format="text")[0].text == '{"text": "x"}'


def test_stream_is_lazy(file):
    assert next(spanlore.stream(file("a.jsonl", '{"text": "x"}\nbroken'))).text == "x"


def test_an_existing_output_is_kept_unless_the_new_one_is_whole(file, tmp_path):
    def failing():
        yield Document("new")
        raise OSError(28, "No space left on device")

    path = file("out.jsonl", "old")
    with pytest.raises(SpanloreError, match="already exists"):
        spanlore.write([Document("new")], path)
    with pytest.raises(SpanloreError, match=r"out\.jsonl: cannot be written: No space"):
        spanlore.write(failing(), path, overwrite=True)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
    spanlore.write([Document("new")], path, overwrite=True)
    assert spanlore.read(path) == [Document("new")]


def test_a_compressed_output(tmp_path):
    spanlore.write([Document("é")], tmp_path / "a.jsonl.gz")
    assert gzip.decompress((tmp_path / "a.jsonl.gz").read_bytes()).decode() == '{"text": "é"}\n'
