"""The review page's store: one SQLite file of documents, and of every decision about them."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from spanlore.document import Document
from spanlore.errors import Notices, SpanloreError
from spanlore.formats.jsonl import from_record, to_record
from spanlore.formats.request import Request

FORMAT_VERSION = 1
State = Literal["open", "reviewed", "skipped"]
_APPLICATION_ID = 0x53504C52
# A document is what its latest decision says; undoing one deletes it. Decisions' ids are never reused.
_TABLES = f"""
BEGIN;
CREATE TABLE IF NOT EXISTS documents (id INTEGER PRIMARY KEY, text TEXT UNIQUE NOT NULL, record TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER NOT NULL, state TEXT NOT NULL, record TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS decisions_by_document ON decisions (document);
CREATE VIEW IF NOT EXISTS items AS
    SELECT d.id, coalesce(c.state, 'open') AS state, coalesce(c.id, 0) AS version,
        coalesce(c.record, d.record) AS record
    FROM documents AS d LEFT JOIN decisions AS c ON c.id = (SELECT max(id) FROM decisions WHERE document = d.id);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


class Item(NamedTuple):
    number: int
    state: State
    version: int
    document: Document


class StaleError(SpanloreError):
    """A decision about a document that has changed since it was shown."""


class Reviews:
    """The file is made by the first document that is added. Each call is one transaction."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def add(self, documents: Iterable[Document]) -> list[int]:
        """A text that is here already keeps its number and its decisions."""
        with self._connected(create=True) as db:
            return [
                db.execute(
                    "INSERT INTO documents (text, record) VALUES (?, ?) "
                    "ON CONFLICT (text) DO UPDATE SET text = text RETURNING id",
                    (json.dumps(document.text), json.dumps(to_record(document))),
                ).fetchone()[0]
                for document in documents
            ]

    def item(self, number: int) -> Item | None:
        return next(iter(self._items("id = ?", number)), None)

    def states(self) -> list[tuple[int, State]]:
        with self._connected() as db:
            return db.execute("SELECT id, state FROM items ORDER BY id").fetchall()

    def reviewed(self) -> list[Document]:
        """As gold: without the model's scores and evidence."""
        return [_as_gold(item.document) for item in self._items("state = 'reviewed'")]

    def decide(self, item: Item) -> None:
        """`item.version` is the one that the decision was made on."""
        with self._connected() as db:
            added = db.execute(
                "INSERT INTO decisions (document, state, record) "
                "SELECT id, ?, ? FROM items WHERE id = ? AND version = ?",
                (item.state, json.dumps(to_record(item.document)), item.number, item.version),
            )
            if not added.rowcount:
                raise StaleError("this document was changed in another window. Here is its latest state.")

    def undo(self) -> int | None:
        """Take back the latest decision, and return its document's number."""
        with self._connected() as db:
            query = "DELETE FROM decisions WHERE id = (SELECT max(id) FROM decisions) RETURNING document"
            return next((int(number) for (number,) in db.execute(query).fetchall()), None)

    def _items(self, condition: str, *values: Any) -> list[Item]:
        with self._connected() as db:
            rows = db.execute(f"SELECT * FROM items WHERE {condition} ORDER BY id", values).fetchall()
        return [
            Item(
                number,
                state,
                version,
                from_record(json.loads(record), f"{self.path}, document {number}", Notices()),
            )
            for number, state, version, record in rows
        ]

    @contextmanager
    def _connected(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        try:
            with closing(
                sqlite3.connect(self.path if create or self.path.exists() else ":memory:", timeout=30)
            ) as db:
                (application,), (version,) = (
                    db.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
                )
                if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
                    db.executescript(_TABLES)
                elif application != _APPLICATION_ID:
                    raise SpanloreError(
                        "is a database, but not one of reviews. Name another file.", str(self.path)
                    )
                elif version > FORMAT_VERSION:
                    raise SpanloreError(
                        f"was written by a newer spanlore, in format version {version}; "
                        f"this one reads up to {FORMAT_VERSION}. Upgrade spanlore.",
                        str(self.path),
                    )
                with db:
                    yield db
        except sqlite3.DatabaseError as error:
            raise SpanloreError(
                f"cannot hold reviews: {error}. Check the path and the free space.", str(self.path)
            ) from error


def read(path: Path, request: Request) -> Iterator[Document]:
    return iter(Reviews(path).reviewed())


def _as_gold(document: Document) -> Document:
    return replace(
        document,
        entities=document.entities and [replace(e, score=None, evidence=()) for e in document.entities],
        relations=document.relations and [replace(r, score=None) for r in document.relations],
    )
