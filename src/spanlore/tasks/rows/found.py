"""The values in each cell, and all the places that each has in its document."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import regex

from spanlore.core.document import Document, Span
from spanlore.tasks.rows.finding import Finder
from spanlore.tasks.rows.table import Row, heading_key

_SEPARATOR = regex.compile(r"[;|；•]")
_COMMA = regex.compile(r"(?<!\d),|,(?!\d)|[，、]")
# What may stand between values or inside one, the surest first.
_MAY_SEPARATE = (
    regex.compile(r"[\r\n]+"),
    _COMMA,
    regex.compile(r" (?:and|&|\+) |(?<=\p{L}{3}) ?[/+] ?(?=\p{L}{3})"),
)
_LAST_OF_LIST = regex.compile(r"^(?:and|&) |^[-*] ")
QUOTE = "sentence"  # the heading of a column that quotes the text around a row


class Value(NamedTuple):
    text: str
    places: list[Span]


class Found(NamedTuple):
    """A row, with the `values` under each heading."""

    where: str
    document: int
    cells: dict[str, str]
    values: dict[str, list[Value]]


def found_rows(rows: Sequence[Row], documents: Sequence[Document]) -> list[Found]:
    by_document = defaultdict(list)
    for row in rows:
        by_document[row.document].append(row)
    found, lists = [], []
    for at, own in by_document.items():
        finder = Finder(documents[at].text)
        for row in own:
            values = {heading: _cell_values(heading, cell, finder) for heading, cell in row.cells.items()}
            found.append(Found(*row, values))
            lists += [
                (values, heading, _parts(cell, _COMMA, finder))
                for heading, cell in _value_cells(row)
                if _COMMA.search(cell) and not _is_one_date(cell)
            ]
    # The text may have "rash, fever" just so. It is two values where the column's other lists have commas too.
    if not any(_SEPARATOR.search(cell) for row in rows for _, cell in _value_cells(row)):
        listing = {heading for values, heading, _ in lists if len(values[heading]) > 1}
        for values, heading, parts in lists:
            if heading in listing and all(part.places for part in parts):
                values[heading] = parts
    return found


def _value_cells(row: Row) -> list[tuple[str, str]]:
    return [(heading, cell) for heading, cell in row.cells.items() if heading_key(heading) != QUOTE]


def _cell_values(heading: str, cell: str, finder: Finder) -> list[Value]:
    if heading_key(heading) == QUOTE:
        return [Value(cell, finder.places(cell))] if cell else []
    return _parts(cell, _SEPARATOR, finder)


def _parts(cell: str, separator: regex.Pattern[str], finder: Finder) -> list[Value]:
    parts = (part.strip() for part in separator.split(cell))
    return [value for part in parts if part for value in _values(part, finder)]


def _values(text: str, finder: Finder) -> list[Value]:
    """It is one value if the text has it so, and otherwise several, if the text has any of those."""
    places = finder.exactly(text) or finder.places(_LAST_OF_LIST.sub("", text))
    if places:
        return [Value(text, finder.places(text) or places)]
    if len(halves := _COMMA.split(text)) == 2 and (places := finder.exactly(" ".join(reversed(halves)))):
        return [Value(text, places)]  # "Okafor, Ada"
    for separator in _MAY_SEPARATE:
        if separator.search(text) and not _is_one_date(text):
            parts = _parts(text, separator, finder)
            return parts if any(part.places for part in parts) else [Value(text, [])]
    return [Value(text, [])]


def _is_one_date(text: str) -> bool:
    return regex.fullmatch(r"\p{L}+\.? \d\d?\p{L}{0,2}, ?\d{4}", text) is not None
