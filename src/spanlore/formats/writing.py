"""Documents to a file, in the format that its suffix names."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from xopen import xopen

from spanlore.core.document import LAYERS, Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.files import COMPRESSED
from spanlore.core.output import PathLike, check_free, replacing
from spanlore.formats import jsonl
from spanlore.formats.documents import plain
from spanlore.formats.labelled import (
    brat,
    conll,
    conll2012,
    docbin,
    doccano,
    dygie,
    huggingface,
    label_studio,
    parquet,
    prodigy,
    spert,
)
from spanlore.formats.losses import EVERYTHING, with_losses_noted
from spanlore.formats.tables import graph, spreadsheet
from spanlore.report import page


class Writer(NamedTuple):
    """`write` gets an open text file, or else a path. What `holds` does not name is reported as lost."""

    write: Callable[[Iterable[Document], Any, Notices], None]
    holds: Collection[str]
    is_text: bool = True


_ALL = EVERYTHING | {"drafts"}
_VIEW = _ALL - {"annotated"}  # a page or a table, which is not read back
_TABLE = _VIEW - {"records"}
_BASICS = {"id", "keys", "entities", "relations"}
_BRAT = {"id", "entities", "relations", "clusters", "records", "attributes", "links", "link-sources"}
WRITERS = {
    ".jsonl": Writer(jsonl.write, _ALL),
    ".txt": Writer(plain.write, EVERYTHING - {*LAYERS, "annotated"}),
    ".conll": Writer(conll.write, {"entities"}),
    ".html": Writer(page.write, _VIEW),
    ".csv": Writer(spreadsheet.write, _VIEW),
    ".entities.csv": Writer(spreadsheet.write_entities, _TABLE),
    ".triples.csv": Writer(spreadsheet.write_triples, _TABLE - {"candidates"}),
    ".graphml": Writer(graph.write_graphml, _TABLE - {"candidates"}),
    ".dygie.jsonl": Writer(dygie.write, _BASICS | {"clusters", "records"}),
    ".spert.json": Writer(spert.write, _BASICS),
    ".conll2012": Writer(conll2012.write, {"id", "entities", "clusters"}),
    ".label-studio.json": Writer(label_studio.write, _BASICS | {"scores", "attributes", "links", "drafts"}),
    ".doccano.jsonl": Writer(doccano.write, _BASICS),
    ".prodigy.jsonl": Writer(prodigy.write, _BASICS | {"links"}),
    ".hf.jsonl": Writer(huggingface.write, {"entities"}),
    ".parquet": Writer(parquet.write, _ALL, is_text=False),
    ".hf.parquet": Writer(huggingface.write_parquet, {"entities"}, is_text=False),
    ".xlsx": Writer(spreadsheet.write_xlsx, _VIEW, is_text=False),
    ".spacy": Writer(docbin.write, {"id", "entities", "clusters", "links"}, is_text=False),
    ".brat": Writer(brat.write, _BRAT, is_text=False),
}


def write(
    documents: Iterable[Document], path: PathLike, *, overwrite: bool = False, notices: Notices | None = None
) -> Notices:
    """Write in the format that the suffix names. Returns notices of what that format could not hold.

    They are added to `notices`, if those of reading are given; a page shows them all.
    """
    target, notices = Path(path), Notices() if notices is None else notices
    check_output(target, overwrite)
    writer = WRITERS[suffix := _suffix_of(target)]
    if "drafts" not in writer.holds:
        documents = (_refusing_drafts(document, suffix) for document in documents)
    with replacing(target, overwrite=overwrite) as path:
        with _opened(path) if writer.is_text else nullcontext(path) as out:
            writer.write(with_losses_noted(documents, writer.holds, notices), out, notices)
        check_output(target, overwrite)  # a folder may have gained a file meanwhile
    return notices


def check_output(target: Path, overwrite: bool) -> None:
    suffix = _suffix_of(target)
    check_free(target, overwrite)
    if target.is_dir() and not (suffix == ".brat" and brat.holds_only_output(target)):
        raise SpanloreError("is a folder that holds other things. Choose another name.", str(target))


@contextmanager
def text_output(target: Path, overwrite: bool) -> Iterator[TextIO]:
    check_free(target, overwrite)
    with replacing(target, overwrite=overwrite) as path, _opened(path) as out:
        yield out


def _refusing_drafts(document: Document, suffix: str) -> Document:
    if document.drafted_by is not None:
        others = ", ".join(name for name, writer in WRITERS.items() if "drafts" in writer.holds)
        raise SpanloreError(
            f"is a draft, and a {suffix} file would pass it off as checked. Write drafts as {others}.",
            document.place,
        )
    return document


def _opened(path: Path) -> TextIO:
    return xopen(path, "wt", threads=0, encoding="utf-8", errors="replace", newline="\n")


def _suffix_of(target: Path) -> str:
    """The longest that fits. Only text can be compressed."""
    compressed = target.suffix.lower() in COMPRESSED
    name = (target.stem if compressed else target.name).lower()
    known = (suffix for suffix, writer in WRITERS.items() if writer.is_text or not compressed)
    if fitting := list(filter(name.endswith, known)):
        return max(fitting, key=len)
    raise SpanloreError(f"the suffix names no format. End the name in: {', '.join(WRITERS)}.", str(target))
