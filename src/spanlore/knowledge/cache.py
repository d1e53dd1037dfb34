"""Keys that were computed on demand. The cache is bounded, and deleting it changes no result."""

import os
import sqlite3
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

LIMIT_BYTES = 2 << 30


class KeyCache:
    """The oldest entries leave first. A cache that is damaged, locked or on a full disk only misses."""

    def __init__(self, limit: int = LIMIT_BYTES) -> None:
        self._limit = limit
        self._db = sqlite3.connect(":memory:")  # without the table, so it fails as a broken cache does
        with suppress(sqlite3.Error, OSError):
            folder = Path(os.environ.get("SPANLORE_CACHE") or user_cache_path("spanlore"))
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            self._db = sqlite3.connect(folder / "keys-1.sqlite", timeout=1, check_same_thread=False)
            # `written` counts the bytes of all entries up to this one.
            self._db.executescript(
                "PRAGMA synchronous = OFF;"
                "CREATE TABLE IF NOT EXISTS entries (written INTEGER PRIMARY KEY, name BLOB UNIQUE, value BLOB)"
            )

    def get(self, name: bytes) -> bytes | None:
        with suppress(sqlite3.Error):
            for (value,) in self._db.execute("SELECT value FROM entries WHERE name = ?", (name,)).fetchall():
                return bytes(value)
        return None

    def put(self, entries: dict[bytes, bytes]) -> None:
        with suppress(sqlite3.Error), self._db:
            self._db.executemany(
                "INSERT OR IGNORE INTO entries SELECT coalesce(max(written), 0) + ?, ?, ? FROM entries",
                ((len(value), name, value) for name, value in entries.items()),
            )
            self._db.execute(
                "DELETE FROM entries WHERE written <= (SELECT max(written) FROM entries) - ?", (self._limit,)
            )
