"""The file in which the workbench keeps its reviews, and reading it as gold."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from spanlore.core.document import Document, Span
from spanlore.core.errors import SpanloreError
from spanlore.formats.labelled.reviews.migration import migrated
from spanlore.formats.labelled.reviews.sentences import Item, Sentence, runs, without_guesses
from spanlore.formats.labelled.reviews.tables import APPLICATION_ID, forms
from spanlore.formats.request import Request


def read(path: Path, request: Request) -> Iterator[Document]:
    with connected(path) as db:
        return iter([replace(run, origin=f"{path}, document {number}") for number, run in checked(db)])


def checked(db: sqlite3.Connection, condition: str = "TRUE") -> Iterator[tuple[int, Document]]:
    """The checked sentences that meet an SQL condition, as gold, with their documents' numbers."""
    listed = forms(db)
    for number, plain, sentences, count in stored(db, f"state = 'checked' AND ({condition})"):
        yield from ((number, without_guesses(run)) for run in runs(plain, sentences, count, listed))


def stored(db: sqlite3.Connection, condition: str) -> Iterator[tuple[int, Item, list[Sentence], int]]:
    """Of each document: its number and record, the sentences that meet a condition, and how many it has in all."""
    query = f"SELECT document, position, start, end, content, scope FROM sentences WHERE {condition}"
    for number, rows in groupby(db.execute(f"{query} ORDER BY document, position"), lambda row: int(row[0])):
        record, count = db.execute(
            "SELECT record, sentences FROM documents WHERE id = ?", (number,)
        ).fetchone()
        sentences = [
            Sentence(position, Span(start, end), json.loads(content), json.loads(scope))
            for _, position, start, end, content, scope in rows
        ]
        yield number, json.loads(record), sentences, count


@contextmanager
def connected(path: Path, writing: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction, on tables of the present format."""
    try:
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as db, db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            (application,) = db.execute("PRAGMA application_id").fetchone()
            if application != APPLICATION_ID and db.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise SpanloreError("is a database, but not one of reviews. Name another file.", str(path))
            yield migrated(db, path, in_place=writing)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            advice = "is damaged, or no file of reviews. Put a copy back, or name another file."
        else:
            advice = f"cannot hold reviews: {error}. Check the path and the free space."
        raise SpanloreError(advice, str(path)) from error
