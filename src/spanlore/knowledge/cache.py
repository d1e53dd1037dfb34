"""What was computed from texts on demand. The cache is bounded, and deleting it changes no result."""

import hashlib
import os
import sqlite3
import threading
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

LIMIT_BYTES = 2 << 30


class KeyCache:
    """The oldest entries leave first. A cache that is damaged, locked or on a full disk only misses."""

    def __init__(self, limit: int = LIMIT_BYTES) -> None:
        self._limit, self._lock = limit, threading.Lock()
        self._db = sqlite3.connect(":memory:")  # without the table, so it fails as a broken cache does
        with suppress(sqlite3.Error, OSError):
            file = cache_folder() / "keys-1.sqlite"
            file.touch(mode=0o600)
            file.chmod(0o600)  # it holds users' text
            self._db = sqlite3.connect(file, timeout=1, check_same_thread=False)
            # `written` counts the bytes of all entries up to this one.
            self._db.executescript(
                "PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;"
                "CREATE TABLE IF NOT EXISTS entries (written INTEGER PRIMARY KEY, name BLOB UNIQUE, value BLOB)"
            )

    def fetch(
        self, maker: str, texts: Sequence[str], compute: Callable[[list[str]], Iterable[bytes]]
    ) -> list[bytes]:
        """Each text's value. `compute` gets the texts that `maker` has none stored for. An empty value is not kept."""
        ending = _digest(maker)
        names = {text: _digest(text) + ending for text in texts}
        values = {text: value for text, name in names.items() if (value := self._get(name))}
        if missing := [text for text in names if text not in values]:
            values.update(zip(missing, compute(missing), strict=True))
            self._put({names[text]: values[text] for text in missing if values[text]})
        return [values[text] for text in texts]

    def forget(self, texts: Iterable[str]) -> None:
        """Whatever any maker computed from them."""
        ranges = ((start, start + b"\xff" * len(start)) for start in map(_digest, texts))
        with self._lock, suppress(sqlite3.Error), self._db:
            self._db.executemany("DELETE FROM entries WHERE name BETWEEN ? AND ?", ranges)

    def _get(self, name: bytes) -> bytes | None:
        with self._lock, suppress(sqlite3.Error):
            for (value,) in self._db.execute("SELECT value FROM entries WHERE name = ?", (name,)).fetchall():
                return bytes(value)
        return None

    def _put(self, entries: dict[bytes, bytes]) -> None:
        with self._lock, suppress(sqlite3.Error), self._db:
            self._db.executemany(
                "INSERT OR IGNORE INTO entries SELECT coalesce(max(written), 0) + ?, ?, ? FROM entries",
                ((len(value), name, value) for name, value in entries.items()),
            )
            self._db.execute(
                "DELETE FROM entries WHERE written <= (SELECT max(written) FROM entries) - ?", (self._limit,)
            )


def cache_folder() -> Path:
    """It is made, for the user alone, if it can be."""
    folder = Path(os.environ.get("SPANLORE_CACHE") or user_cache_path("spanlore"))
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:16]
