"""Mentions, gathered in a temporary database so that memory stays flat."""

import json
import sqlite3
from collections.abc import Collection, Mapping
from typing import Any

from spanlore.core.document import MARKS, Document
from spanlore.formats.tables.quotes import Quotes
from spanlore.formats.tables.result_rows import id_of
from spanlore.tasks.facts.kinds import KINDS, Place
from spanlore.tasks.facts.merging import Names
from spanlore.tasks.facts.naming import Naming
from spanlore.tasks.facts.table import Table
from spanlore.text.words import without_surrogates

_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA cache_size = -8000;
CREATE TABLE documents (number INTEGER PRIMARY KEY, id, columns);
"""
_COLUMNS = ("head", "label", "tail", "document", "document_name", "negated", "uncertain", "score", "sentence")


class Mentions:
    """`add` every document, `merge` once, and then take each `table`."""

    def __init__(self, db: sqlite3.Connection) -> None:
        db.executescript(_SCHEMA)
        self._db, self._names, self._inserts = db, Names(db), {}
        for name, kind in KINDS.items():
            columns = [f"[{column}]" for column in (*_COLUMNS, *kind.place)]
            db.execute(f"CREATE TABLE {name} ({', '.join(columns)})")
            self._inserts[name] = f"INSERT INTO {name} VALUES ({', '.join('?' * len(columns))})"

    def add(self, document: Document, number: int, kinds: Collection[str]) -> None:
        """Every name counts towards the spelling of its thing, but only mentions of these `kinds` are kept."""
        quotes, own_id = Quotes(document), id_of(document, number)
        numbers = self._numbers(document, number, quotes)
        columns = json.dumps(dict(document.extra), default=str) if document.extra else "{}"
        self._db.execute("INSERT INTO documents VALUES (?, ?, ?)", (number, json.dumps(own_id), columns))
        name = without_surrogates(str(own_id))
        for kind in kinds:
            rows = [
                (
                    *key,
                    number,
                    name,
                    *(_marks(found.attributes) if found.attributes else (0, 0)),
                    found.score,
                    sentence,
                    *place,
                )
                for found, key, sentence, place in KINDS[kind].mentions(document, numbers, quotes)
            ]
            self._db.executemany(self._inserts[kind], rows)

    def merge(self) -> None:
        self._names.merge()

    def table(self, kind: str, checked: bool) -> Table:
        return Table(self._db, kind, checked)

    def things(self) -> int:
        """The length of their table, whether or not it was kept."""
        return self._names.things()

    def _numbers(self, document: Document, number: int, quotes: Quotes) -> dict[Place, int]:
        naming, names = Naming(document, quotes), self._names
        numbers: dict[Place, int] = {}
        entities, arguments = [], []
        for entity in document.entities or ():
            span, label = (entity.start, entity.end), entity.label
            if naming.is_as_worded(entity):
                found = names.number_of_wording(label, quotes.text(span))
            else:
                found = names.number(naming.name(entity.span, label), number)
            numbers[span, label] = found
            numbers.setdefault((span, None), found)
            entities.append(found)
        for relation in document.relations or ():
            for end in (relation.head, relation.tail):
                if not (found := numbers.get((end, None), 0)):
                    found = numbers[end, None] = names.number(naming.name(end), number)
                arguments.append(found)
        self._names.count(entities, arguments)
        return numbers


def _marks(attributes: Mapping[str, Any]) -> list[int]:
    return [int(bool(attributes.get(mark))) for mark in MARKS]
