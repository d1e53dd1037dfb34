"""Finding, showing and removing documents."""

import json
import sqlite3
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from starlette.exceptions import HTTPException

from spanlore.apps.server.reviews import labels
from spanlore.core.document import Document, Link
from spanlore.core.errors import Notices
from spanlore.core.links import is_certain
from spanlore.formats.jsonl import from_record
from spanlore.formats.labelled.reviews.adding import searchable
from spanlore.formats.labelled.reviews.sentences import Item
from spanlore.formats.labelled.reviews.tables import rows
from spanlore.text.layout import Layout

_WITH_STATE = {
    "": "TRUE",
    "open": "sum(state = 'open') > 0",
    "skipped": "sum(state = 'skipped') > 0",
    "started": "sum(state = 'checked') BETWEEN 1 AND count(*) - 1",
    "checked": "sum(state = 'checked') = count(*)",
}
STATES = tuple(_WITH_STATE)


class Filter(NamedTuple):
    """For documents that have `words` in a sentence, their name or their file's, and `label` somewhere."""

    words: str = ""
    state: str = ""
    label: str = ""


def _guesses_apart(entity: Item) -> Item:
    """Checking a sentence makes its links gold, so a doubtful one is shown as a candidate, to accept or leave."""
    links = entity.get("links") or []
    guesses = [link for link in links if not is_certain(Link(link["id"], score=link.get("score")))]
    if not (candidates := [*guesses, *entity.get("candidates", ())]):
        return entity
    rest = {key: value for key, value in entity.items() if key != "links"} | {"candidates": candidates}
    return rest | {"links": sure} if (sure := [link for link in links if link not in guesses]) else rest


def matching(db: sqlite3.Connection, wanted: Filter) -> list[int]:
    if not any(wanted):
        return [number for (number,) in db.execute("SELECT id FROM documents ORDER BY id")]
    has_label = " OR ".join(
        f"EXISTS (SELECT 1 FROM json_each(content, '$.{kind}') WHERE json_extract(value, '$.label') = :label)"
        for kind in ("entities", "relations", "records")
    )
    query = f"""
        SELECT d.id FROM documents AS d JOIN sentences ON document = d.id GROUP BY d.id
        HAVING {_WITH_STATE[wanted.state]} AND max(CASE :label WHEN '' THEN TRUE ELSE {has_label} END)
            AND (max(instr(folded, :words)) OR instr(searchable(d.name || ' ' || file), :words))
        ORDER BY d.id"""
    db.create_function("searchable", 1, searchable, deterministic=True)
    return [
        number for (number,) in db.execute(query, {"words": searchable(wanted.words), "label": wanted.label})
    ]


def listed(db: sqlite3.Connection, numbers: Sequence[int]) -> list[Item]:
    query = """
        SELECT d.id AS number, name, file, opening, sentences,
            sum(state = 'checked') AS checked, sum(state = 'skipped') AS skipped
        FROM documents AS d JOIN sentences ON document = d.id
        WHERE d.id IN (SELECT value FROM json_each(?)) GROUP BY d.id ORDER BY d.id"""
    return rows(db, query, json.dumps(numbers))


def remove(db: sqlite3.Connection, numbers: Sequence[int]) -> None:
    for table, column in (("sentences", "document"), ("documents", "id")):
        db.executemany(f"DELETE FROM {table} WHERE {column} = ?", ((number,) for number in numbers))


def unannotated(db: sqlite3.Connection, number: int) -> Document:
    return from_record(json.loads(stored(db, number)), f"document {number}", Notices())


def stored(db: sqlite3.Connection, number: int) -> str:
    """Its line of JSONL, without annotations."""
    if not (row := db.execute("SELECT record FROM documents WHERE id = ?", (number,)).fetchone()):
        raise HTTPException(404, f"There is no document {number}. It may have been removed.")
    return str(row[0])


@lru_cache(4)
def _text_and_words(line: str) -> dict[str, Any]:
    """A reviewer comes back to a long document for each of its sentences."""
    document = from_record(json.loads(line), "", Notices())
    return {"text": document.text, "words": Layout.of(document).words}


def shown(db: sqlite3.Connection, number: int) -> dict[str, Any]:
    text = _text_and_words(stored(db, number))
    query = (
        "SELECT id, start, end, state, version, reviewer, scope, content FROM sentences WHERE document = ?"
    )
    sentences, retired = rows(db, f"{query} ORDER BY position", number), labels.retired(db)
    for sentence in sentences:
        content, sentence["scope"] = json.loads(sentence.pop("content")), json.loads(sentence["scope"])
        if sentence["state"] != "checked":
            content = labels.without_retired(content, retired)
            content["entities"] = list(map(_guesses_apart, content["entities"]))
        sentence |= content
    query = """SELECT id AS number, name, (SELECT max(id) FROM documents WHERE id < ?1) AS previous,
        (SELECT min(id) FROM documents WHERE id > ?1) AS next FROM documents WHERE id = ?1"""
    (place,) = rows(db, query, number)
    return place | text | {"sentences": sentences}


def counts(db: sqlite3.Connection) -> dict[str, int]:
    (count,) = db.execute("SELECT count(*) FROM documents").fetchone()
    return dict(db.execute("SELECT state, sentences FROM tallies")) | {"documents": count}
