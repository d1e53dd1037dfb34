"""Which of a table's columns gives the label, the anchor, a role or an attribute."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from spanlore.core.document import MARKS, Document, Span
from spanlore.core.errors import Notices, SpanloreError
from spanlore.formats.tables.record_rows import DERIVED, PLACE_COLUMNS
from spanlore.tasks.rows.found import QUOTE, Found
from spanlore.tasks.rows.table import heading_key

DEFAULT_LABEL = "record"
_LABEL = re.compile(r"label|(record|event) (label|type|kind|class)")
_MAY_BE_LABEL = re.compile(r"type|kind|class|category|record|event")
_ANCHOR = re.compile(r"(event )?(anchor|trigger)( (word|text))?")
_OFFSET = re.compile(r"[0-9]{1,12}")
_TRUTH = dict.fromkeys(("true", "yes", "y"), True) | dict.fromkeys(("false", "no", "n"), False)
_MARKED = _TRUTH | {"1": True, "x": True, "0": False}
_FEWEST_CELLS, _SELDOM = 5, 0.2  # from so many cells, a column of which so few are found is no role


class Columns(NamedTuple):
    """Headings. The `anchor` may be a role as well. `labels` has the one spelling of each label."""

    roles: list[str]
    attributes: list[str]
    label: str | None
    anchor: str | None
    quote: str | None
    labels: dict[str, str]

    def label_of(self, row: Found) -> str | None:
        only = next(iter(self.labels.values())) if len(self.labels) == 1 else None
        return self.labels.get(heading_key(row.cells.get(self.label or "", "")), only)

    def given_anchor(self, row: Found) -> Span | None:
        """As `facts` writes it."""
        start, end = (row.cells.get(name, "") for name in ("anchor_start", "anchor_end"))
        return Span(int(start), int(end)) if _OFFSET.fullmatch(start) and _OFFSET.fullmatch(end) else None

    def attributes_of(self, row: Found, complete: bool) -> dict[str, Any]:
        attributes: dict[str, Any] = {}
        for heading in self.attributes:
            cell, key = row.cells.get(heading, ""), heading_key(heading)
            if key in MARKS and (cell or complete):
                attributes[key] = _MARKED.get(cell.casefold(), cell or False)
            elif cell:
                attributes[heading] = _TRUTH.get(cell.casefold(), cell)
        return attributes


def columns_of(
    rows: Sequence[Found],
    documents: Sequence[Document],
    label: str | None,
    anchor: str | None,
    roles: Sequence[str] | None,
    notices: Notices,
) -> Columns:
    headings = list({heading: None for row in rows for heading in row.cells})
    label, anchor, *named = (name and _heading(name, headings) for name in (label, anchor, *(roles or ())))
    free = [
        name for name in headings if name not in named and not _is_about_row(name, headings, rows, documents)
    ]
    trigger = next((name for name in free if _ANCHOR.fullmatch(heading_key(name))), None)
    quote = next((name for name in free if _is_quote(name, rows)), None)
    label = label or _label_column(free, rows, notices)
    free = [name for name in free if name not in (label, trigger, quote)]
    said = _said_attributes(headings)
    chosen = list(filter(None, named)) or [
        name for name in free if name == anchor or (name not in said and _is_role(name, rows, notices))
    ]
    if not chosen:
        raise SpanloreError(
            f"found no column of values from the text among {headings[:20]}. Name one with --role."
        )
    attributes = [name for name in free if name not in (*chosen, anchor)]
    return Columns(chosen, attributes, label, anchor or trigger, quote, _labels(rows, label))


def _heading(name: str, headings: list[str]) -> str:
    fitting = (heading for heading in headings if heading_key(heading) == heading_key(name))
    if found := name if name in headings else next(fitting, None):
        return found
    raise SpanloreError(f"the table has no column {name!r} among {headings[:20]}. Check the flag.")


def _is_about_row(
    heading: str, headings: list[str], rows: Sequence[Found], documents: Sequence[Document]
) -> bool:
    """As what `facts` adds is: a score, a typed value, or one of the document's own columns."""
    if (derived := DERIVED.fullmatch(heading)) and derived[1] in headings:
        return True
    if _is_from_facts(headings):
        if heading in PLACE_COLUMNS:
            return True
        key = heading.removeprefix("source_")
        return f"source_{heading}" not in headings and any(
            key in documents[row.document].extra for row in rows
        )
    own = [(documents[row.document].extra.get(heading), row.cells.get(heading)) for row in rows]
    return all(value is not None and str(value).strip() == cell for value, cell in own)


def _is_from_facts(headings: list[str]) -> bool:
    return {"label", "score"} <= set(headings) and not {QUOTE, "anchor_start"}.isdisjoint(headings)


def _is_quote(heading: str, rows: Sequence[Found]) -> bool:
    """A sentence that holds its rows' values, and not one that a court passed."""

    def holds_a_value(row: Found) -> bool:
        values = (value.text for name, values in row.values.items() if name != heading for value in values)
        return any(value.casefold() in row.cells[heading].casefold() for value in values)

    return heading_key(heading) == QUOTE and 2 * sum(
        holds_a_value(row) for row in rows if row.cells.get(heading)
    ) > len(_cells(heading, rows))


def _said_attributes(headings: list[str]) -> list[str]:
    """`facts` puts them between the marks and the score."""
    is_ours = _is_from_facts(headings) and MARKS[-1] in headings
    return headings[headings.index(MARKS[-1]) : headings.index("score")] if is_ours else []


def _label_column(headings: list[str], rows: Sequence[Found], notices: Notices) -> str | None:
    if sure := next((name for name in headings if _LABEL.fullmatch(heading_key(name))), None):
        return sure
    for name in headings:
        cells = _cells(name, rows)
        are_few = len(set(map(heading_key, cells))) <= max(2, len(rows) // 2)
        if (
            _MAY_BE_LABEL.fullmatch(heading_key(name))
            and cells
            and are_few
            and _share_found(name, rows) <= 0.5
        ):
            notices.add(
                "label-column", "Columns taken to hold the label (--label-column overrides)", repr(name)
            )
            return name
    return None


def _is_role(heading: str, rows: Sequence[Found], notices: Notices) -> bool:
    cells = _cells(heading, rows)
    if heading_key(heading) in MARKS or (cells and all(cell.casefold() in _TRUTH for cell in cells)):
        return False
    if len(cells) >= _FEWEST_CELLS and _share_found(heading, rows) <= _SELDOM:
        message = "Columns kept as attributes, since the text seldom has their values (--role overrides)"
        notices.add("attribute-column", message, repr(heading))
        return False
    return True


def _cells(heading: str, rows: Sequence[Found]) -> list[str]:
    return [cell for row in rows if (cell := row.cells.get(heading))]


def _share_found(heading: str, rows: Sequence[Found]) -> float:
    found = sum(any(value.places for value in row.values.get(heading, ())) for row in rows)
    return found / len(_cells(heading, rows))


def _labels(rows: Sequence[Found], heading: str | None) -> dict[str, str]:
    spellings = Counter(" ".join(cell.split()) for cell in _cells(heading or "", rows))
    return {heading_key(label): label for label, _ in reversed(spellings.most_common())} or {
        "": DEFAULT_LABEL
    }
