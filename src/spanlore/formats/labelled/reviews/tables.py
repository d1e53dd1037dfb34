"""The tables of a file of reviews."""

import re
import sqlite3
from typing import Any

FORMAT_VERSION = 3
APPLICATION_ID = 0x53504C52
_STATEMENTS = (
    # `record` is the document without annotations, `given` a hash of those that it came with, and `file` its upload.
    """CREATE TABLE documents (
        id INTEGER PRIMARY KEY, key TEXT UNIQUE NOT NULL, name TEXT NOT NULL, opening TEXT NOT NULL,
        sentences INTEGER NOT NULL, given INTEGER NOT NULL, record TEXT NOT NULL, file TEXT NOT NULL)""",
    "CREATE INDEX documents_by_file ON documents (file)",
    # `version` names the last edit. `source` names what predicted the content, and is `EDITED` once a person
    # has worked on it or `GIVEN` if it came with the document: neither is pre-annotated again.
    """CREATE TABLE sentences (
        id INTEGER PRIMARY KEY, document INTEGER NOT NULL, position INTEGER NOT NULL,
        start INTEGER NOT NULL, end INTEGER NOT NULL, state TEXT NOT NULL, version TEXT NOT NULL,
        source TEXT NOT NULL, reviewer TEXT NOT NULL, doubt REAL NOT NULL, scope TEXT NOT NULL,
        content TEXT NOT NULL, folded TEXT NOT NULL, UNIQUE (document, position))""",
    "CREATE INDEX sentences_by_doubt ON sentences (state, doubt DESC)",
    "CREATE INDEX sentences_by_source ON sentences (source)",
    # Kept in step, so that an edit need not count.
    "CREATE TABLE tallies (state TEXT PRIMARY KEY, sentences INTEGER NOT NULL)",
    "INSERT OR IGNORE INTO tallies VALUES ('open', 0), ('checked', 0), ('skipped', 0)",
    """CREATE TRIGGER added AFTER INSERT ON sentences BEGIN
        UPDATE tallies SET sentences = sentences + 1 WHERE state = new.state; END""",
    """CREATE TRIGGER moved AFTER UPDATE OF state ON sentences BEGIN
        UPDATE tallies SET sentences = sentences + (state = new.state) - (state = old.state); END""",
    """CREATE TRIGGER removed AFTER DELETE ON sentences BEGIN
        UPDATE tallies SET sentences = sentences - 1 WHERE state = old.state; END""",
    # `standing` is done, undone, or past: beyond the reach of undo and redo, which each browser `tab` has to itself.
    """CREATE TABLE edits (
        id INTEGER PRIMARY KEY, token TEXT UNIQUE NOT NULL, reviewer TEXT NOT NULL, standing TEXT NOT NULL,
        changes TEXT NOT NULL, tab TEXT NOT NULL)""",
    "CREATE INDEX edits_by_tab ON edits (tab, standing)",
    # A removed label keeps its row, so that the others' places, and with them their keys, stay.
    # The roles of each label of records are a `kind` of their own.
    """CREATE TABLE labels (
        id INTEGER PRIMARY KEY, kind TEXT NOT NULL, name TEXT NOT NULL, description TEXT NOT NULL DEFAULT '',
        retired INTEGER NOT NULL DEFAULT 0, UNIQUE (kind, name))""",
    """CREATE TABLE renames (
        kind TEXT NOT NULL, old TEXT NOT NULL, new TEXT NOT NULL, merged INTEGER NOT NULL, UNIQUE (kind, old))""",
    # The name of a task that began and has not ended.
    "CREATE TABLE unfinished (task TEXT NOT NULL)",
    # `start` is the version of the model that `serve` was given, and `base` the trained model that was taught.
    # `f1` is that of the `layer`.
    """CREATE TABLE models (
        id INTEGER PRIMARY KEY, start TEXT NOT NULL, kind TEXT NOT NULL, folder TEXT NOT NULL, base INTEGER,
        last_edit INTEGER NOT NULL, checked INTEGER, held_out INTEGER, f1 REAL, in_use INTEGER NOT NULL,
        layer TEXT NOT NULL DEFAULT 'entities')""",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
EDITED, GIVEN, UNPREDICTED = "person", "given", ""
ROLES_OF = "roles of "  # and a label of records


def create(db: sqlite3.Connection) -> None:
    """Whatever the file lacks."""
    for statement in _STATEMENTS:
        db.execute(re.sub(r"^CREATE \w+", r"\g<0> IF NOT EXISTS", statement))


def forms(db: sqlite3.Connection) -> dict[str, list[str]]:
    """The roles of each label of records."""
    query = "SELECT name FROM labels WHERE kind = ? AND NOT retired ORDER BY id"

    def names(kind: str) -> list[str]:
        return [name for (name,) in db.execute(query, (kind,))]

    return {label: names(ROLES_OF + label) for label in names("records")}


def rows(db: sqlite3.Connection, query: str, *values: Any) -> list[dict[str, Any]]:
    cursor = db.execute(query, values)
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]
