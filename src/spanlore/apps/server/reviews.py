"""The review page's store: one SQLite file of documents, and of every decision about them."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, NamedTuple

from spanlore.core.document import Document
from spanlore.core.errors import SpanloreError
from spanlore.formats.jsonl import to_record
from spanlore.formats.reviews import (
    APPLICATION_ID,
    FORMAT_VERSION,
    connected,
    is_new,
    reviewed,
    stored_document,
)

State = Literal["open", "reviewed", "skipped"]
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
PRAGMA application_id = {APPLICATION_ID};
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
        return reviewed(self.path)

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
            Item(number, state, version, stored_document(self.path, number, record))
            for number, state, version, record in rows
        ]

    @contextmanager
    def _connected(self, create: bool = False) -> Iterator[sqlite3.Connection]:
        with connected(self.path, create) as db:
            if is_new(db):
                db.executescript(_TABLES)
            yield db
