"""The rows that one kind's mentions add up to."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any, NamedTuple

from spanlore.core.document import MARKS
from spanlore.formats.tables.result_rows import Row, widened
from spanlore.tasks.facts.kinds import COUNTS, KINDS, OPTIONAL

_GROUP = """
CREATE TABLE IF NOT EXISTS renamed (number INTEGER PRIMARY KEY, thing);
INSERT OR IGNORE INTO renamed SELECT number, thing FROM names WHERE thing != number;
UPDATE {kind} SET head = thing FROM renamed WHERE number = head;
UPDATE {kind} SET tail = thing FROM renamed WHERE number = tail;
CREATE INDEX {kind}_by_row ON {kind} (head, tail, label);
CREATE TABLE {kind}_groups AS SELECT head, tail, label,
    count(DISTINCT iif({counted}, document, NULL)) AS documents, sum({counted}) AS mentions,
    sum(negated) AS negated, sum(score IS NULL) AS checked, max(iif({counted}, score, NULL)) AS score
FROM {kind} GROUP BY 1, 2, 3 ORDER BY documents DESC, mentions DESC, min(rowid);
"""
_ROWS = """
SELECT {columns} FROM {kind}_groups g CROSS JOIN names h ON h.number = g.head LEFT JOIN names t ON t.number = g.tail
ORDER BY g.rowid
"""
# The index gives a row's mentions in the order in which they came.
_EVIDENCE = """(
SELECT group_concat(document_name || iif(m.negated, ' (negated)', '') || iif(uncertain, ' (uncertain)', '')
    || ': ' || sentence || ' [' || {offsets} || ']', char(10))
FROM {kind} m INDEXED BY {kind}_by_row WHERE m.head = g.head AND m.tail = g.tail AND m.label = g.label)
"""
_MENTIONS = """
SELECT score, columns, negated, uncertain, id, sentence, {place} FROM {kind} m CROSS JOIN documents ON number = document
WHERE head = ? AND tail = ? AND label = ? ORDER BY m.rowid
"""


class Fact(NamedTuple):
    """A row, and the numbers of its head and tail."""

    row: Row
    head: int
    tail: int | None


class Table:
    """The best attested row first. With `checked`, a column counts a row's mentions that have no score."""

    def __init__(self, db: sqlite3.Connection, kind: str, checked: bool) -> None:
        self._db, self.kind, self._kind, self._checked = db, kind, KINDS[kind], checked
        self.columns = tuple(column for column in self._kind.columns if checked or column != "checked")
        db.executescript(
            _GROUP.format(kind=kind, counted="1" if self._kind.counts_negated else "NOT negated")
        )
        self._length: int = db.execute(f"SELECT count(*) FROM {kind}_groups").fetchone()[0]
        self._mentions = _MENTIONS.format(
            kind=kind, place=", ".join(f"[{name}]" for name in self._kind.place)
        )

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        """Each row's cells, with a line of evidence a mention."""
        return self._selected(as_text=True)

    def facts(self, as_text: bool = False) -> Iterator[Fact]:
        """Their `evidence` is a list, unless it is wanted `as_text`."""
        for row, key in self._keyed(as_text):
            if not as_text:
                row["evidence"] = [place for place, _, _ in self._mentions_of(key)]
            yield Fact(row, key[0], key[1] or None)

    def rows(self) -> Iterator[Row]:
        return (fact.row for fact in self.facts())

    def mentions(self) -> Iterator[Row]:
        """With the documents' other columns. `fact` is the number of the row that a mention counts towards."""
        for number, (row, key) in enumerate(self._keyed(as_text=False), start=1):
            shared = {"fact": number} | {column: cell for column, cell in row.items() if column not in COUNTS}
            for place, score, columns in self._mentions_of(key):
                own = {"score": score} | ({"checked": score is None} if self._checked else {})
                yield widened(shared | dict.fromkeys(MARKS, False) | own | place, json.loads(columns))

    def _selected(self, *keys: str, as_text: bool) -> sqlite3.Cursor:
        evidence = _EVIDENCE.format(kind=self.kind, offsets=self._kind.offsets) if as_text else "NULL"
        sql = self._kind.columns | {"evidence": evidence}
        columns = ", ".join([*map(sql.__getitem__, self.columns), *keys])
        return self._db.execute(_ROWS.format(kind=self.kind, columns=columns))

    def _keyed(self, as_text: bool) -> Iterator[tuple[Row, tuple[int, int, str]]]:
        for *cells, head, tail, label in self._selected("g.head", "g.tail", "g.label", as_text=as_text):
            yield dict(zip(self.columns, cells, strict=True)), (head, tail, label)

    def _mentions_of(self, key: tuple[int, int, str]) -> Iterator[tuple[Row, float | None, str]]:
        for score, columns, negated, uncertain, name, sentence, *cells in self._db.execute(
            self._mentions, key
        ):
            place = {"document": json.loads(name), "sentence": sentence}
            place.update(zip(self._kind.place, cells, strict=True))
            if optional := place.pop(OPTIONAL, None):
                place |= json.loads(optional)
            marks = {mark: True for mark, is_set in zip(MARKS, (negated, uncertain), strict=True) if is_set}
            yield place | marks, score, columns
