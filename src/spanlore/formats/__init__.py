"""Reading and writing documents. Each format is a module with `read`, `write` or both."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from xopen import xopen

from spanlore.document import Document
from spanlore.errors import Notices, SpanloreError
from spanlore.formats import conll, conll2012, dygie, graph, jsonl, plain, spert
from spanlore.formats.recognise import SUFFIXES, recognise
from spanlore.formats.repair import repaired
from spanlore.formats.source import COMPRESSED, suffix_of
from spanlore.output import PathLike, check_free, replacing
from spanlore.report import page

Reader = Callable[[Path, Notices], Iterator[Document]]
Writer = Callable[[Iterable[Document], TextIO, Notices], None]
Source = PathLike | Iterable[Document | Mapping[str, Any]]

READERS: dict[str, Reader] = {
    "jsonl": jsonl.read,
    "conll": conll.read,
    "text": plain.read,
    "dygie": dygie.read,
    "spert": spert.read,
    "conll2012": conll2012.read,
}
WRITERS: dict[str, Writer] = {
    ".jsonl": jsonl.write,
    ".conll": conll.write,
    ".html": page.write,
    ".dygie.jsonl": dygie.write,
    ".spert.json": spert.write,
    ".conll2012": conll2012.write,
    ".graphml": graph.write_graphml,
    ".csv": graph.write_triples,
}


class Corpus(list[Document]):
    """A list of documents, with `notices` of what reading them repaired or left out."""

    notices: Notices


def read(path: PathLike, format: str | None = None) -> Corpus:
    """Read a file or a folder. The format is recognised from each file unless one is named."""
    notices = Notices()
    corpus = Corpus(stream(path, format, notices=notices))
    corpus.notices = notices
    return corpus


def stream(
    path: PathLike, format: str | None = None, *, notices: Notices | None = None
) -> Iterator[Document]:
    """`read`, one document at a time. Repairs are added to `notices`."""
    notices = Notices() if notices is None else notices
    found = False
    for file in files_in(Path(path), notices, every=format is not None):
        held = False
        for document in file_documents(file, format, notices):
            found = held = True
            yield document
        if not held and file != Path(path):
            notices.add("empty-file", "Files without documents", str(file))
    if not found:
        raise SpanloreError("is empty: it holds no documents. Check that it is the one you meant.", str(path))


def file_documents(file: Path, format: str | None, notices: Notices) -> Iterator[Document]:
    if format is not None and format.lower() not in READERS:
        raise SpanloreError(f"unknown format {format!r}. Choose from: {', '.join(READERS)}.")
    for document in READERS[format.lower() if format else recognise(file)](file, notices):
        yield repaired(document, notices)


def write(documents: Iterable[Document], path: PathLike, *, overwrite: bool = False) -> Notices:
    """Write in the format that the suffix names. Returns notices of what that format could not hold."""
    target = Path(path)
    writer = _writer_for(target)
    notices = Notices()
    with text_output(target, overwrite) as out:
        writer(documents, out, notices)
    return notices


def check_output(target: Path, overwrite: bool) -> None:
    _writer_for(target)
    check_free(target, overwrite)


def _writer_for(target: Path) -> Writer:
    name = (target.stem if target.suffix.lower() in COMPRESSED else target.name).lower()
    if suffixes := [suffix for suffix in WRITERS if name.endswith(suffix)]:
        return WRITERS[max(suffixes, key=len)]
    raise SpanloreError(f"the suffix names no format. End the name in: {', '.join(WRITERS)}.", str(target))


@contextmanager
def text_output(target: Path, overwrite: bool) -> Iterator[TextIO]:
    check_free(target, overwrite)
    with (
        replacing(target) as draft,
        xopen(draft, "wt", threads=0, encoding="utf-8", errors="replace", newline="\n") as out,
    ):
        yield out


def documents_of(source: Source, notices: Notices) -> Iterator[Document]:
    """The documents of a path, or of an iterable of documents and native records."""
    if not isinstance(source, Iterable) or isinstance(source, str):
        yield from stream(source, notices=notices)
        return
    if isinstance(source, Corpus):
        notices.extend(source.notices)
    for number, item in enumerate(source, start=1):
        document = (
            item if isinstance(item, Document) else jsonl.from_record(item, f"record {number}", notices)
        )
        yield repaired(document, notices)


def files_in(path: Path, notices: Notices, every: bool = False) -> Iterator[Path]:
    """A file itself, or a folder's files in name order: those with a known suffix, unless `every`."""
    if not path.exists():
        raise SpanloreError("no such file or folder. Check the path.", str(path))
    if path.is_file():
        yield path
        return
    if not path.is_dir():
        raise SpanloreError("is a pipe or a device. Save its content to a file first.", str(path))
    for child in sorted(path.iterdir()):
        if child.name.startswith("."):
            continue
        if child.is_dir() and not child.is_symlink():
            yield from files_in(child, notices, every)
        elif child.is_file() and (every or suffix_of(child) in SUFFIXES):
            yield child
        else:
            notices.add("skipped-file", "Files of other kinds skipped", str(child))
