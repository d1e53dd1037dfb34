"""The one migration. Format 1 held decisions about whole documents, and 2 knew no files, tabs or records."""

import glob
import json
import re
import sqlite3
from dataclasses import replace
from pathlib import Path

from spanlore.core.document import Document, Entity, Link
from spanlore.core.errors import Notices, SpanloreError
from spanlore.formats.jsonl import from_record, to_record
from spanlore.formats.labelled.reviews.adding import add_document, key_of, searchable
from spanlore.formats.labelled.reviews.sentences import sentence_spans, without_guesses
from spanlore.formats.labelled.reviews.tables import EDITED, FORMAT_VERSION, create

_FILE_IN_NAME = re.compile(r"(.+\.[A-Za-z]+)( #\d+)?")
_NEW_KEYS = ("records", "partial_records")


def migrated(db: sqlite3.Connection, path: Path, in_place: bool) -> sqlite3.Connection:
    """`db` in the present format, or a copy in memory, so that reading changes no file."""
    (version,) = db.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION:
        raise SpanloreError(
            f"was written by a newer spanlore, in format version {version}; "
            f"this one reads up to {FORMAT_VERSION}. Upgrade spanlore.",
            str(path),
        )
    if version == FORMAT_VERSION:
        return db
    if not in_place:
        db.backup(copy := sqlite3.connect(":memory:"))
        db = copy
    if version == 0:
        create(db)
    elif version == 1:
        _from_version_1(db, path)
    else:
        _from_version_2(db)
    return db


def _from_version_2(db: sqlite3.Connection) -> None:
    db.execute("ALTER TABLE documents ADD COLUMN file TEXT NOT NULL DEFAULT ''")
    db.execute("ALTER TABLE edits ADD COLUMN tab TEXT NOT NULL DEFAULT ''")
    db.execute("ALTER TABLE models ADD COLUMN layer TEXT NOT NULL DEFAULT 'entities'")
    db.execute("UPDATE edits SET standing = 'past'")
    db.execute("DROP INDEX edits_by_reviewer")
    for table in ("documents", "decisions"):  # second copies of the texts, which would outlast their removal
        db.execute(f"DROP TABLE IF EXISTS version_1_{table}")
    create(db)
    db.create_function(
        "file_in", 1, lambda name: found[1] if (found := _FILE_IN_NAME.fullmatch(name)) else ""
    )
    db.create_function("searchable", 1, searchable)
    db.execute("UPDATE documents SET file = file_in(name)")
    db.execute(
        """UPDATE sentences SET folded = searchable(folded),
            content = json_set(content, '$.records', json('[]')), scope = json_set(scope, '$.records', json('{}'))"""
    )
    for number, text in db.execute(
        "SELECT id, record FROM documents WHERE instr(record, 'records')"
    ).fetchall():
        document = _document_in(text)
        values = json.dumps(to_record(document)), key_of(document), number
        db.execute("UPDATE documents SET record = ?, key = ? WHERE id = ?", values)


def _from_version_1(db: sqlite3.Connection, path: Path) -> None:
    items = db.execute("SELECT state, record FROM items ORDER BY id").fetchall()
    db.execute("DROP VIEW items")
    for table in ("documents", "decisions"):
        db.execute(f"DROP TABLE {table}")
    create(db)
    for state, text in items:
        document = _document_in(text)
        document = _as_gold(document) if state == "reviewed" else document
        number = add_document(db, document, sentence_spans(document), Notices())
        if state != "open":
            db.execute(
                "UPDATE sentences SET state = ?, source = ? WHERE document = ?",
                ("checked" if state == "reviewed" else state, EDITED, number),
            )
    # A taught model lay beside the file, named after the version of the model that it began with.
    for folder in path.parent.glob(f"{glob.escape(path.stem)}-????????.model"):
        db.execute(
            "INSERT INTO models (start, kind, folder, last_edit, in_use) VALUES (?, 'taught', ?, 0, TRUE)",
            (folder.stem[-8:], folder.name),
        )


def _document_in(text: str) -> Document:
    """A column that was the user's own stays so, though the JSONL now has a key of its name."""
    stored = {f"source_{k}" if k.lower() in _NEW_KEYS else k: value for k, value in json.loads(text).items()}
    return from_record(stored, "", Notices())


def _as_gold(document: Document) -> Document:
    """The page edited no links, so a model's are unchecked."""

    def given_links(entity: Entity) -> tuple[Link, ...] | None:
        return tuple(link for link in entity.links or () if link.score is None) or None

    entities = document.entities and [replace(e, links=given_links(e)) for e in document.entities]
    labels = document.annotated_labels if document.drafted_by is None else None
    return without_guesses(replace(document, entities=entities, drafted_by=None, annotated_labels=labels))
