"""Documents from files, folders and standard input."""

import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from spanlore.core.document import Document, with_annotated
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.files import suffix_of
from spanlore.core.output import PathLike
from spanlore.formats import (
    brat,
    conll,
    conll2012,
    docbin,
    doccano,
    dygie,
    huggingface,
    jsonl,
    label_studio,
    office,
    parquet,
    plain,
    prodigy,
    reviews,
    spert,
    tables,
)
from spanlore.formats.offsets import COUNTINGS
from spanlore.formats.recognise import SUFFIXES, is_brat, recognise
from spanlore.formats.repair import repaired
from spanlore.formats.request import Request

Source = PathLike | Iterable[Document | Mapping[str, Any]]
STANDARD_INPUT = Path("-")

READERS: dict[str, Callable[[Path, Request], Iterator[Document]]] = {
    "jsonl": jsonl.read,
    "conll": conll.read,
    "text": plain.read,
    "dygie": dygie.read,
    "spert": spert.read,
    "conll2012": conll2012.read,
    "label-studio": label_studio.read,
    "doccano": doccano.read,
    "prodigy": prodigy.read,
    "brat": brat.read,
    "spacy": docbin.read,
    "huggingface": huggingface.read,
    "parquet": parquet.read,
    "csv": tables.read_csv,
    "tsv": tables.read_csv,
    "xlsx": tables.read_xlsx,
    "html": office.read_html,
    "pdf": office.read_pdf,
    "docx": office.read_docx,
    "reviews": reviews.read,
}


class Corpus(list[Document]):
    """A list of documents, with `notices` of what reading them repaired or left out."""

    notices: Notices


def read(
    path: PathLike,
    format: str | None = None,
    *,
    text_column: str | None = None,
    offsets: str | None = None,
    annotated: Sequence[str] | None = None,
) -> Corpus:
    """Read a file or a folder. The format is recognised from each file unless one is named.

    `text_column` names a table's text. `offsets` says how a labelling tool's export counts characters.
    `annotated` lists the only entity labels that were looked for.
    """
    notices = Notices()
    corpus = Corpus(
        stream(path, format, notices=notices, text_column=text_column, offsets=offsets, annotated=annotated)
    )
    corpus.notices = notices
    return corpus


def stream(
    path: PathLike,
    format: str | None = None,
    *,
    notices: Notices | None = None,
    text_column: str | None = None,
    offsets: str | None = None,
    annotated: Sequence[str] | None = None,
) -> Iterator[Document]:
    """`read`, one document at a time. Repairs are added to `notices`."""
    return documents_in(Path(path), checked_request(format, text_column, offsets, notices, annotated))


def checked_request(
    format: str | None,
    text_column: str | None,
    offsets: str | None,
    notices: Notices | None = None,
    annotated: Sequence[str] | None = None,
) -> Request:
    format, offsets = (name and name.lower().replace("_", "-") for name in (format, offsets))
    for kind, name, known in (("format", format, READERS), ("way of counting", offsets, COUNTINGS)):
        if name is not None and name not in known:
            raise SpanloreError(f"unknown {kind} {name!r}. Choose from: {', '.join(known)}.")
    return Request(
        format,
        text_column,
        offsets,
        Notices() if notices is None else notices,
        annotated=[annotated] if isinstance(annotated, str) else annotated or None,
    )


def documents_in(path: Path, request: Request) -> Iterator[Document]:
    found = False
    files = files_in(path, request.notices, every=request.format not in (None, "brat"))
    for annotated, group in groupby(files, lambda file: request.format in (None, "brat") and is_brat(file)):
        for document in _mended(brat.read_together(group, request), request) if annotated else ():
            found = True
            yield document
        for file in () if annotated else group:
            held = False
            with request.guarded({"file": str(file), "note": "the file was not read past this fault"}):
                for document in file_documents(file, request):
                    found = held = True
                    yield document
                if not held and file != path:
                    request.notices.add("empty-file", "Files without documents", str(file))
    if not found:
        raise SpanloreError("is empty: it holds no documents. Check that it is the one you meant.", str(path))


def file_documents(file: Path, request: Request) -> Iterator[Document]:
    if file == STANDARD_INPUT:
        with saved_input() as copy:
            for document in file_documents(copy, request):
                name = None if document.id == str(copy) else document.id
                yield replace(document, id=name, origin=document.origin.replace(str(copy), copy.name))
        return
    try:
        reader = READERS[request.format or recognise(file, request)]
    except OSError as error:
        raise SpanloreError(f"cannot be read: {error.strerror}. Check the file.", str(file)) from error
    yield from _mended(reader(file, request), request)


@contextmanager
def saved_input() -> Iterator[Path]:
    """Standard input as a file, since recognising a format reads it more than once."""
    with tempfile.TemporaryDirectory(prefix="spanlore-") as folder:
        copy = Path(folder, "standard input")
        with copy.open("wb") as out:
            shutil.copyfileobj(sys.stdin.buffer, out)
        try:
            yield copy
        except SpanloreError as error:
            raise SpanloreError(str(error).replace(str(copy), copy.name)) from None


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
    if path == STANDARD_INPUT or path.is_file():
        yield path
        return
    if not path.exists():
        raise SpanloreError("no such file or folder. Check the path.", str(path))
    if not path.is_dir():
        raise SpanloreError("is a pipe or a device. Pass it on standard input, as -.", str(path))
    for child in sorted(path.iterdir()):
        # Word leaves a "~$" file beside an open document. An .ann file is read with its text.
        beside = child.name == brat.CONFIGURATION or (child.suffix.lower() == ".ann" and brat.text_of(child))
        if child.name.startswith((".", "~$")) or beside:
            continue
        if child.is_dir() and not child.is_symlink():
            yield from files_in(child, notices, every)
        elif child.is_file() and (every or suffix_of(child) in SUFFIXES):
            yield child
        else:
            notices.add("skipped-file", "Files of other kinds skipped", str(child))


def _mended(documents: Iterable[Document], request: Request) -> Iterator[Document]:
    for document in documents:
        with request.guarded(document.text):
            marked = with_annotated(document, request.annotated) if request.annotated else document
            yield repaired(marked, request.notices)
