"""A file of reviews, read as gold. The review page's store writes it."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from spanlore.core.document import Document, Entity, Link
from spanlore.core.errors import Notices, SpanloreError
from spanlore.formats.jsonl import from_record
from spanlore.formats.request import Request

FORMAT_VERSION = 1
APPLICATION_ID = 0x53504C52


def read(path: Path, request: Request) -> Iterator[Document]:
    return iter(reviewed(path))


def reviewed(path: Path) -> list[Document]:
    """As gold: without the model's scores and evidence."""
    with connected(path) as db:
        query = "SELECT id, record FROM items WHERE state = 'reviewed' ORDER BY id"
        rows = [] if is_new(db) else db.execute(query).fetchall()
    return [_as_gold(stored_document(path, number, record)) for number, record in rows]


def stored_document(path: Path, number: int, record: str) -> Document:
    return from_record(json.loads(record), f"{path}, document {number}", Notices())


def is_new(db: sqlite3.Connection) -> bool:
    return not db.execute("SELECT 1 FROM sqlite_master").fetchone()


@contextmanager
def connected(path: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    """One transaction. A file that does not exist reads as a new one."""
    try:
        with closing(sqlite3.connect(path if create or path.exists() else ":memory:", timeout=30)) as db:
            (application,), (version,) = (
                db.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
            )
            if application != APPLICATION_ID and not is_new(db):
                raise SpanloreError("is a database, but not one of reviews. Name another file.", str(path))
            if version > FORMAT_VERSION:
                raise SpanloreError(
                    f"was written by a newer spanlore, in format version {version}; "
                    f"this one reads up to {FORMAT_VERSION}. Upgrade spanlore.",
                    str(path),
                )
            with db:
                yield db
    except sqlite3.DatabaseError as error:
        raise SpanloreError(
            f"cannot hold reviews: {error}. Check the path and the free space.", str(path)
        ) from error


def _as_gold(document: Document) -> Document:
    return replace(
        document,
        drafted_by=None,
        annotated_labels=document.annotated_labels if document.drafted_by is None else None,
        entities=document.entities
        and [
            replace(e, score=None, evidence=(), links=_given_links(e), sources=()) for e in document.entities
        ],
        relations=document.relations and [replace(r, score=None) for r in document.relations],
    )


def _given_links(entity: Entity) -> tuple[Link, ...] | None:
    """The page edits no links, so a model's stay unchecked."""
    return tuple(link for link in entity.links or () if link.score is None) or None
