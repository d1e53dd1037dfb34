"""Adding and removing files, in short transactions that a kill or a full disk cannot undo."""

import sqlite3
import time
from collections.abc import Iterable
from itertools import islice
from typing import Literal

from spanlore.core.errors import SpanloreError
from spanlore.knowledge.database import entities_as_json, index_of
from spanlore.knowledge.passages import Passage
from spanlore.knowledge.tokens import indexed

Outcome = Literal["added", "replaced", "unchanged"]
_BATCH = 2000
_SECONDS_BETWEEN_COMMITS = 1.0


class Writer:
    """The caller makes the last commit."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        self._committed = time.monotonic()

    def add(self, path: str, name: str, digest: str, passages: Iterable[Passage]) -> Outcome:
        """Store one file's passages. Its old version stays visible until the new one is whole."""
        self._lock()
        versions = self._db.execute(
            "SELECT state, id, digest, passages FROM files WHERE path = ? AND state != 'removed'", (path,)
        ).fetchall()
        state, file, _, stored = next((row for row in versions if row[2] == digest), (None, None, None, 0))
        if file is None:
            insert = "INSERT INTO files (path, name, digest, state) VALUES (?, ?, ?, 'adding')"
            file = self._db.execute(insert, (path, name, digest)).lastrowid
        if state != "live":
            remaining = islice(passages, stored, None)
            while batch := list(islice(remaining, _BATCH)):
                self._insert(file, stored, batch)
                stored += len(batch)
        if versions != [("live", file, digest, stored)]:
            self._db.execute(
                "UPDATE files SET state = iif(id = ?, 'live', 'removed') WHERE path = ?", (file, path)
            )
        self._sweep()
        if state == "live":
            return "unchanged"
        return "replaced" if any(row[0] == "live" for row in versions) else "added"

    def remove(self, files: Iterable[int]) -> None:
        self._db.executemany("UPDATE files SET state = 'removed' WHERE id = ?", ((file,) for file in files))
        self._sweep()

    def _insert(self, file: int | None, stored: int, batch: list[Passage]) -> None:
        claimed = self._db.execute(
            "UPDATE files SET passages = passages + ?, labelled = labelled + ? "
            "WHERE id = ? AND passages = ? AND state = 'adding'",
            (len(batch), sum(passage.entities is not None for passage in batch), file, stored),
        )
        if not claimed.rowcount:
            raise SpanloreError(
                "another process is adding this file. Try again when it is done.", batch[0].source
            )
        (last,) = self._db.execute(
            "SELECT coalesce(max(seq), 0) FROM sqlite_sequence WHERE name = 'passages'"
        ).fetchone()
        numbered = list(enumerate(batch, start=last + 1))
        self._db.executemany(
            "INSERT INTO passages VALUES (?, ?, ?, ?, ?)",
            ((number, file, p.source, p.text, entities_as_json(p)) for number, p in numbered),
        )
        for labelled in (False, True):
            self._db.executemany(
                f"INSERT INTO {index_of(labelled)} (rowid, text) VALUES (?, ?)",
                ((number, indexed(p.text)) for number, p in numbered if (p.entities is not None) == labelled),
            )
        self._commit_when_due()

    def _sweep(self) -> None:
        """Delete what is marked as removed, also by a command that was stopped."""
        removed = "SELECT id FROM files WHERE state = 'removed'"
        while True:
            self._lock()
            rows = self._db.execute(
                f"SELECT id, text, entities IS NOT NULL FROM passages WHERE file IN ({removed}) LIMIT {_BATCH}"
            ).fetchall()
            if not rows:
                break
            for number, text, labelled in rows:
                index = index_of(labelled)
                delete = f"INSERT INTO {index} ({index}, rowid, text) VALUES ('delete', ?, ?)"
                self._db.execute(delete, (number, indexed(text)))
            self._db.executemany("DELETE FROM passages WHERE id = ?", (row[:1] for row in rows))
            self._commit_when_due()
        self._db.execute("DELETE FROM files WHERE state = 'removed'")
        self._commit_when_due()

    def _lock(self) -> None:
        if not self._db.in_transaction:
            self._db.execute("BEGIN IMMEDIATE")

    def _commit_when_due(self) -> None:
        if time.monotonic() - self._committed >= _SECONDS_BETWEEN_COMMITS:
            self._db.commit()
            self._committed = time.monotonic()
