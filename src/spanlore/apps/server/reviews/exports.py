"""The sentences as documents: gold, drafts, and everything as the page shows it."""

import sqlite3
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from spanlore.apps.server.reviews import labels
from spanlore.apps.server.reviews.edits import latest
from spanlore.core.document import Document
from spanlore.formats.labelled.reviews import checked, stored
from spanlore.formats.labelled.reviews.sentences import (
    Content,
    Item,
    Scope,
    Sentence,
    assembled,
    runs,
    scorable,
)
from spanlore.formats.labelled.reviews.tables import EDITED, UNPREDICTED

# Neighbours stay together, since they share names and relations.
_BLOCK = "(document + position / 10)"
_HELD_OUT, _DEV = f"{_BLOCK} % 5 = 0", f"{_BLOCK} % 10 = 1"
_FEWEST_DEV, _MOST_DRAFTS = 50, 1500  # sentences
_UNCHECKED = Scope(labels=None, relations=False, clusters=False, records={})


class DataSplit(NamedTuple):
    """The gold as it stood after `last_edit`: all of it, and in three parts. The counts are of sentences.

    `held_out` only scores. `dev` chooses weights and calibrates, and is empty while it would be too small for that.
    """

    everything: list[Document]
    train: list[Document]
    dev: list[Document]
    held_out: list[Document]
    checked_count: int
    held_out_count: int
    last_edit: int


def gold(db: sqlite3.Connection, condition: str = "TRUE") -> list[Document]:
    return [document for _, document in checked(db, condition)]


def data_split(db: sqlite3.Connection) -> DataSplit:
    query = f"SELECT count(*), total({_HELD_OUT}), total({_DEV}) FROM sentences WHERE state = 'checked'"
    count, held_out_count, dev_count = map(int, db.execute(query).fetchone())
    dev = _DEV if dev_count >= _FEWEST_DEV else "FALSE"
    parts = gold(db, f"NOT ({_HELD_OUT} OR {dev})"), gold(db, dev), gold(db, _HELD_OUT)
    return DataSplit(gold(db), *parts, count, held_out_count, latest(db))


def drafts(db: sqlite3.Connection) -> Iterator[Document]:
    """Sentences that have predictions, and that nobody has worked on. None will be held out once it is checked."""
    untouched = f"state = 'open' AND source NOT IN ('{EDITED}', '{UNPREDICTED}') AND NOT {_HELD_OUT}"
    condition = f"id IN (SELECT id FROM sentences WHERE {untouched} ORDER BY id LIMIT {_MOST_DRAFTS})"
    for _, plain, sentences, count in _as_exported(db, condition):
        yield from (replace(run, drafted_by=("workbench",)) for run in runs(plain, sentences, count, {}))


def as_shown(db: sqlite3.Connection) -> list[Document]:
    """Every document, with what people decided and what is predicted for the rest.

    What is in a checked sentence has no score, and all else has one: 1 where it came without.
    """
    names = dict(db.execute("SELECT id, name FROM documents"))
    is_checked = set(db.execute("SELECT document, position FROM sentences WHERE state = 'checked'"))

    def scored(number: int, sentence: Sentence) -> Content:
        checked = (number, sentence.position) in is_checked
        for item in scorable(sentence.content):
            item["score"] = None if checked else item.get("score", 1.0)
        return sentence.content

    return [
        assembled(
            {"id": names[number] or number} | plain, [scored(number, s) for s in sentences], _UNCHECKED, {}
        )
        for number, plain, sentences, _ in _as_exported(db, "TRUE")
    ]


def _as_exported(db: sqlite3.Connection, condition: str) -> Iterator[tuple[int, Item, list[Sentence], int]]:
    """Without evidence, which quotes other texts than the document's."""
    retired = labels.retired(db)

    def exported(sentence: Sentence) -> Sentence:
        content = labels.without_retired(sentence.content, retired)
        content["entities"] = [entity | {"evidence": None} for entity in content["entities"]]
        return sentence._replace(content=content, scope=_UNCHECKED)

    for number, plain, sentences, count in stored(db, condition):
        yield number, plain, list(map(exported, sentences)), count
