"""Records as a table: a column a role, and beside it what a spreadsheet can sort and sum."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from datetime import date
from typing import Any

from spanlore.core.document import MARKS, Document, Field, Record, Span
from spanlore.core.links import best_link
from spanlore.formats.tables.quotes import Quotes
from spanlore.formats.tables.result_rows import Row, id_of, mark_columns, widened
from spanlore.formats.tables.table_writing import Spool, as_cell

PLACE_COLUMNS = ("score", "anchor_start", "anchor_end", "page", "checked")
_PARTS = ("amount", "unit", "currency", "date", "id")
DERIVED = re.compile(rf"(.+) \(({'|'.join(_PARTS)})\)")
AS_ROLE = " (role)"  # after a role that has the name of one of the table's own columns
_OWN_COLUMNS = {"document", "label", "anchor", "trigger", "sentence", *PLACE_COLUMNS, *MARKS}
_BETWEEN_VALUES = "; "
_LEAST_TYPED = 0.1  # of a role's cells: a stray "one" among a thousand names gets no column
_DAY = re.compile(r"(19|2\d)\d\d-\d\d-\d\d")  # Excel has no earlier dates


class RecordTable:
    """`add` every document, and then read the rows. They wait on disk, since the last may bring a column or a unit.

    With `checked`, a column says whether a record is a person's, which has no score.
    """

    kind = "records"

    def __init__(self, checked: bool = False) -> None:
        self._checked, self._rows = checked, Spool()
        self._cells = Counter[str]()  # that are filled, by column
        self._units = defaultdict[str, Counter[str]](Counter)
        self._roles: dict[str, None] = {}
        self._attributes: dict[str, None] = {}
        self._others: dict[str, None] = {}
        self._triggers = 0

    def add(self, document: Document, number: int) -> None:
        if not document.records:
            return
        from spanlore.text.values import Values

        quotes, values = Quotes(document), Values(document.text)
        ids = {entity.span: link.id for entity in document.entities or () if (link := best_link(entity))}
        for record in document.records:
            row = {"document": id_of(document, number), "label": record.label} | _place(
                record, document, quotes
            )
            for role, fields in _by_role(record.fields).items():
                typed = [values.at(field.span) if field.value is None else field.value for field in fields]
                row[role] = _BETWEEN_VALUES.join(quotes.text(field.span) for field in fields)
                row |= {f"{role} ({part})": cell for part, cell in _parts(fields, typed, ids).items()}
                self._roles[role] = None
                if isinstance(unit := row.get(f"{role} (unit)"), str):
                    self._units[role][unit] += 1
            marks, attributes = mark_columns(record.attributes)
            self._cells.update(column for column, cell in row.items() if cell is not None)
            self._attributes |= dict.fromkeys(attributes)
            self._others |= dict.fromkeys(document.extra)
            self._triggers += all(field.span != record.anchor for field in record.fields)
            self._rows.append([row | marks, attributes, dict(document.extra)])

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def columns(self) -> list[str]:
        """An anchor that is a field needs no column. Attributes stand between the marks and the score."""
        own = self._own_columns()
        added = list(widened(dict.fromkeys(own), self._attributes, self._others))[len(own) :]
        at, attributes = own.index(MARKS[-1]) + 1, len(self._attributes)
        return [*own[:at], *added[:attributes], *own[at:], *added[attributes:]]

    def rows(self) -> Iterator[Row]:
        """A role's amounts are in its commonest unit, where they can be."""
        from spanlore.text.values.conversion import conversions

        own, columns = self._own_columns(), self.columns
        ways = {
            role: conversions([unit for unit, _ in units.most_common()])
            for role, units in self._units.items()
        }
        for row, attributes, others in self._rows:
            for role, by_unit in ways.items():
                amount, unit = f"{role} (amount)", f"{role} (unit)"
                if isinstance(row.get(amount), int | float) and str(row.get(unit)) in by_unit:
                    row[unit], convert = by_unit[row[unit]]
                    row[amount] = convert(row[amount])
            row["checked"] = row["score"] is None
            row = widened(
                {column: row.get(column) for column in own},
                self._attributes | attributes,
                self._others | others,
            )
            yield {column: row[column] for column in columns}

    def __iter__(self) -> Iterator[list[Any]]:
        """Each row's cells, for a spreadsheet."""
        dates = {f"{role} (date)" for role in self._roles}
        for row in self.rows():
            yield [_as_date(cell) if column in dates else as_cell(cell) for column, cell in row.items()]

    def _own_columns(self) -> list[str]:
        return [
            *("document", "label"),
            *(["anchor"] if 2 * self._triggers > len(self) else ()),
            *(column for role in self._roles for column in self._role_columns(role)),
            *MARKS,
            *(["checked"] if self._checked else ()),
            *("score", "sentence", "anchor_start", "anchor_end"),
            *(["page"] if self._cells["page"] else ()),
        ]

    def _role_columns(self, role: str) -> list[str]:
        filled = {part: self._cells[f"{role} ({part})"] for part in _PARTS}
        is_typed = filled["amount"] + filled["date"] >= _LEAST_TYPED * self._cells[role]
        return [role, *(f"{role} ({part})" for part in _PARTS if filled[part] and (is_typed or part == "id"))]


def _place(record: Record, document: Document, quotes: Quotes) -> Row:
    start, end = record.anchor
    place = {
        "anchor": quotes.text(record.anchor),
        "score": record.score,
        "sentence": quotes.sentence(record.extent),
    }
    page = bisect_right(document.pages or (), start) or None
    return place | {"anchor_start": start, "anchor_end": end, "page": page}


def _by_role(fields: Iterable[Field]) -> dict[str, list[Field]]:
    """By the role's column, each in the order of the text."""
    by_role = defaultdict(list)
    for field in fields:
        is_taken = field.role.casefold() in _OWN_COLUMNS or DERIVED.fullmatch(field.role)
        by_role[field.role + AS_ROLE if is_taken else field.role].append(field)
    return {role: sorted(own, key=lambda field: field.span) for role, own in by_role.items()}


def _parts(fields: list[Field], values: list[Mapping[str, Any] | None], ids: Mapping[Span, str]) -> Row:
    """A cell with several values has no one amount. Its ids are in the order of its values, with a gap for none."""
    value = values[0] if values[0] and all(other == values[0] for other in values) else {}
    linked = [link.id if (link := best_link(field)) else ids.get(field.span, "") for field in fields]
    parts = {part: value[part] for part in _PARTS if part in value}
    return parts | ({"id": _BETWEEN_VALUES.join(linked).strip()} if any(linked) else {})


def _as_date(cell: Any) -> Any:
    try:
        return date.fromisoformat(cell) if isinstance(cell, str) and _DAY.fullmatch(cell) else as_cell(cell)
    except ValueError:  # a file's own value
        return cell
