"""The SQLite file: its tables, its version, and what its errors mean to a user."""

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from uuid import uuid4

from spanlore.core.document import Entity
from spanlore.core.errors import SpanloreError
from spanlore.knowledge.passages import Passage
from spanlore.knowledge.tokens import TOKENIZER

FORMAT_VERSION = 2
_APPLICATION_ID = 0x53504C4F
_SECONDS_TO_WAIT = 30

# A file's passages are visible once its state is 'live'. Ids are never reused, since a dense index holds them.
_TABLES = f"""
CREATE TABLE IF NOT EXISTS identity (one INTEGER PRIMARY KEY CHECK (one = 1), uuid TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL, name TEXT NOT NULL, digest TEXT NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('adding', 'live', 'removed')),
    passages INTEGER NOT NULL DEFAULT 0, labelled INTEGER NOT NULL DEFAULT 0);
CREATE INDEX IF NOT EXISTS files_by_path ON files (path);
CREATE INDEX IF NOT EXISTS removed_files ON files (id) WHERE state = 'removed';
CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY AUTOINCREMENT, file INTEGER NOT NULL, source TEXT NOT NULL, text TEXT NOT NULL,
    entities TEXT);
CREATE INDEX IF NOT EXISTS passages_by_file ON passages (file);
CREATE VIRTUAL TABLE IF NOT EXISTS raw_index USING fts5 (text, content='', columnsize=0, tokenize="{TOKENIZER}");
CREATE VIRTUAL TABLE IF NOT EXISTS labelled_index USING fts5 (text, content='', columnsize=0, tokenize="{TOKENIZER}");
PRAGMA application_id = {_APPLICATION_ID};
"""
# A name's id begins with its number of words, so that the word index gives short names first.
_ADDED_IN_2 = f"""
CREATE TABLE IF NOT EXISTS terms (
    id INTEGER PRIMARY KEY, file INTEGER NOT NULL, code TEXT NOT NULL, name TEXT NOT NULL, label TEXT NOT NULL,
    description TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS terms_by_code ON terms (code);
CREATE TABLE IF NOT EXISTS term_names (
    id INTEGER PRIMARY KEY, term INTEGER NOT NULL, name TEXT NOT NULL, key TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS term_names_by_key ON term_names (key);
CREATE VIRTUAL TABLE IF NOT EXISTS term_index USING fts5 (
    stems, content='', columnsize=0, detail=none, tokenize="ascii tokenchars '+#'");
CREATE TABLE IF NOT EXISTS term_words (
    word TEXT, file INTEGER, names INTEGER NOT NULL, PRIMARY KEY (word, file)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS term_counts (
    file INTEGER NOT NULL, label TEXT NOT NULL, terms INTEGER NOT NULL, names INTEGER NOT NULL,
    described INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS titles (passage INTEGER PRIMARY KEY, title TEXT NOT NULL, key TEXT NOT NULL);
CREATE INDEX IF NOT EXISTS titles_by_key ON titles (key);
CREATE TABLE IF NOT EXISTS linked_names (file INTEGER NOT NULL, name TEXT NOT NULL, code TEXT NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
"""


def index_of(labelled: bool) -> str:
    return "labelled_index" if labelled else "raw_index"


def connect(path: Path | None, create: bool, writing: bool = False) -> sqlite3.Connection:
    """Open the file, or with no path a store in memory.

    The journal is SQLite's default, not WAL: the base stays one file that works on read-only media, and
    readers wait only for the moment of a commit.
    """
    if path is not None and not path.exists():
        if not create:
            raise SpanloreError("no such knowledge base. Make one with `spanlore kb add`.", str(path))
        path.parent.mkdir(parents=True, exist_ok=True)
    with explained(path):
        connection = sqlite3.connect(path or ":memory:", timeout=_SECONDS_TO_WAIT, check_same_thread=False)
        (application,), (version,), (tables,) = (
            connection.execute(query).fetchone()
            for query in (
                "PRAGMA application_id",
                "PRAGMA user_version",
                "SELECT count(*) FROM sqlite_master",
            )
        )
        if create and not tables:
            connection.executescript(
                f"BEGIN; {_TABLES} {_ADDED_IN_2} INSERT OR IGNORE INTO identity VALUES (1, '{uuid4()}'); COMMIT;"
            )
        elif application != _APPLICATION_ID:
            raise SpanloreError("is not a knowledge base. Make one with `spanlore kb add`.", str(path))
        elif version > FORMAT_VERSION:
            raise SpanloreError(
                f"was written by a newer spanlore, in format version {version}; "
                f"this one reads up to {FORMAT_VERSION}. Upgrade spanlore.",
                str(path),
            )
        elif writing and version < FORMAT_VERSION:  # a reader takes version 1 as it is
            connection.executescript(f"BEGIN IMMEDIATE; {_ADDED_IN_2} COMMIT;")
        connection.execute("PRAGMA cache_spill = OFF")  # a spill would lock readers out until the commit
    return connection


@contextmanager
def explained(path: Path | None) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        advice = {
            sqlite3.SQLITE_NOTADB: "It is not a knowledge base; name one, or a new file.",
            sqlite3.SQLITE_CORRUPT: "It is damaged; restore a copy, or add the documents to a new one.",
            sqlite3.SQLITE_BUSY: "Another process is writing to it; try again when that is done.",
            sqlite3.SQLITE_READONLY: "It is read-only; change a writable copy.",
            sqlite3.SQLITE_CANTOPEN: "Name a file in a folder that you may use.",
        }.get(
            getattr(error, "sqlite_errorcode", 0) & 0xFF, "Free some space, and run the same command again."
        )
        raise SpanloreError(f"{error}. {advice}", str(path)) from error


def entities_as_json(passage: Passage) -> str | None:
    """A list of entities, or with `annotated_labels` an object of both."""
    if passage.entities is None:
        return None
    listed = [(entity.start, entity.end, entity.label) for entity in passage.entities]
    partial = passage.annotated_labels is not None
    return json.dumps(
        {"entities": listed, "annotated_labels": passage.annotated_labels} if partial else listed
    )


def passage_from_row(number: int, source: str, text: str, entities: str | None) -> Passage:
    if entities is None:
        return Passage(source, text, None, number)
    stored = json.loads(entities)
    listed, labels = stored.values() if isinstance(stored, dict) else (stored, None)
    found = tuple(Entity(start, end, label, text[start:end]) for start, end, label in listed)
    return Passage(source, text, found, number, labels)
