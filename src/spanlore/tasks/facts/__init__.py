"""Many documents' results as tables: their records, and their entities and relations merged."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from spanlore import formats
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.output import PathLike
from spanlore.formats.tables.record_rows import RecordTable
from spanlore.tasks.facts.kinds import KINDS
from spanlore.tasks.facts.mentions import Mentions
from spanlore.tasks.facts.writing import AnyTable, check_target, holds_every_kind, holds_records, write_facts

_LAYERS = {"records": "records", "relations": "relations", "things": "entities"}  # the richest table first


class Facts(list[dict[str, Any]]):
    """Rows, with `notices` of what was left out."""

    notices: Notices


def facts(
    *predicted: formats.Source, of: str | None = None, output: PathLike | None = None, overwrite: bool = False
) -> Facts:
    """A row for each of the "records", or for each of the "relations" or "things", merged across the documents.

    Without `of`, it is the first of those that has rows. `output` names a .csv or .jsonl file to write as well,
    or an .xlsx, .html or .graphml file, which without `of` has every table.
    """
    notices = Notices()
    with merged_tables(predicted, of, output, overwrite, notices) as (first, *others):
        _note_left_out({table.kind: len(table) for table in others}, notices)
        rows = Facts(first.rows())
    rows.notices = notices
    return rows


@contextmanager
def merged_tables(
    sources: Iterable[formats.Source],
    of: str | None,
    output: PathLike | None,
    overwrite: bool,
    notices: Notices,
    checked: bool = False,
) -> Iterator[list[AnyTable]]:
    """The tables that were written to `output`. They stay on disk, for a caller who needs no list of their rows.

    With `checked`, a column tells what has no score, and so is a person's.
    """
    if of is not None and of not in _LAYERS:
        raise SpanloreError(f"there is no table of {of!r}. Choose records, relations or things.")
    target = None if output is None else Path(output)
    if target:
        check_target(target, of, overwrite)
    wanted = (
        [of] if of else [kind for kind in _LAYERS if kind in KINDS or not target or holds_records(target)]
    )
    with _temporary_database() as db:
        one_alone = not (target and holds_every_kind(target))
        tables = _tables(_annotated(sources, notices), wanted, one_alone, checked, db, notices)
        if target:
            write_facts(tables, target, overwrite, notices)
        yield tables


def _annotated(sources: Iterable[formats.Source], notices: Notices) -> Iterator[tuple[int, Document]]:
    any_annotated = False
    documents = chain.from_iterable(formats.documents_of(source, notices) for source in sources)
    for number, document in enumerate(documents, start=1):
        if document.entities is None and document.relations is None and document.records is None:
            notices.add("unannotated", "Documents skipped because they are not annotated", document.place)
            continue
        if document.drafted_by is not None:
            notices.add("draft", "Drafts, which nobody has checked", document.place)
        any_annotated = True
        yield number, document
    if not any_annotated:
        raise SpanloreError("found no annotated document. Give what `spanlore extract` wrote.")


def _tables(
    documents: Iterable[tuple[int, Document]],
    wanted: list[str],
    one_alone: bool,
    checked: bool,
    db: sqlite3.Connection,
    notices: Notices,
) -> list[AnyTable]:
    """Those `wanted` that have rows, or the first of them `one_alone`. The things, which are most of the work, are
    kept only while they may be needed.
    """
    mentions, records = Mentions(db), RecordTable(checked)
    kept, record_count, has_records = list(KINDS if "things" in wanted else ["relations"]), 0, False
    for number, document in documents:
        if one_alone and any(getattr(document, _LAYERS[kind]) for kind in wanted[:-1]):
            kept = ["relations"]
        if document.entities or document.relations:
            mentions.add(document, number, kept)
        if "records" in wanted:
            records.add(document, number)
        record_count += len(document.records or ())
        has_records |= document.records is not None
    mentions.merge()
    tables: dict[str, AnyTable] = {"records": records} | {
        kind: mentions.table(kind, checked) for kind in kept
    }
    lengths = {"records": record_count, "relations": len(tables["relations"]), "things": mentions.things()}
    filled = [kind for kind in wanted if lengths[kind]]
    chosen = filled[: 1 if one_alone else None] or [wanted[0 if has_records else -1]]
    if len(wanted) > 1 or not filled:
        _note_left_out({kind: rows for kind, rows in lengths.items() if rows and kind not in chosen}, notices)
    return [tables[kind] for kind in chosen]


def _note_left_out(lengths: dict[str, int], notices: Notices) -> None:
    for kind, rows in lengths.items():
        notices.add(
            f"{kind}-left-out",
            f"The table of {kind} is left out (rows: {rows:,}). "
            f"Ask for it with --of {kind}, or write an .xlsx or .html file without --of.",
        )


@contextmanager
def _temporary_database() -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect("")) as db:
            yield db
    except sqlite3.OperationalError as error:
        if not error.sqlite_errorname.startswith(("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN")):
            raise
        raise SpanloreError(
            f"found no room for temporary files ({error}). Free some space, or set TMPDIR to a folder that has more."
        ) from error
