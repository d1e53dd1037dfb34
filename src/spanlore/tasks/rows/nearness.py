"""Of the places that a row's values have, those that stand nearest to each other."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from spanlore.core.document import Document, Span
from spanlore.tasks.rows.columns import Columns
from spanlore.tasks.rows.found import Found, Value
from spanlore.text.sentences import Sentences

_ANOTHER_SENTENCE = 200  # as far as so many characters
_TAKEN, _RESPELT = (
    30,
    3,
)  # what it costs that an earlier row has the place, and that its case or spacing differs
_NEIGHBOURS = 2  # places that are tried on either side


class Placed(NamedTuple):
    """A row, and under each heading the places of the values that were found."""

    row: Found
    places: dict[str, list[Span]]


def placed_rows(rows: Sequence[Found], document: Document, columns: Columns) -> list[Placed]:
    placing = _Placing(document)
    return [Placed(row, placing.placed(_values(row, columns))) for row in rows]


def _values(row: Found, columns: Columns) -> list[tuple[str, Value]]:
    """Those that were found, each with its heading. A quoted sentence or an anchor's offsets narrow their places."""
    quoted = [span for value in row.values.get(columns.quote or "", ()) for span in value.places]
    anchor, values = columns.given_anchor(row), []
    quoted = [span for span in quoted if anchor and span.contains(anchor)] or quoted
    for heading in dict.fromkeys(filter(None, (*columns.roles, columns.anchor))):
        found = [value for value in row.values.get(heading, ()) if value.places]
        anchored = next((value for value in found if anchor in value.places), None)
        for value in found:
            places = [anchor] if anchor and value is anchored else _inside(value.places, quoted)
            values.append((heading, value._replace(places=places or value.places)))
    return values


class _Placing:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._taken = Counter[tuple[str, Span]]()
        self._rows: set[frozenset[tuple[str, Span]]] = set()

    def placed(self, values: list[tuple[str, Value]]) -> dict[str, list[Span]]:
        if not values:
            return {}
        rarest = min((value.places for _, value in values), key=len)
        # A row that repeats an earlier one is of another place, if there is one.
        _, _, best = min(
            (frozenset(chosen) in self._rows, cost, chosen)
            for cost, chosen in (self._around(pivot, values) for pivot in rarest)
        )
        self._taken.update(best)
        self._rows.add(frozenset(best))
        return {name: sorted({span for role, span in best if role == name}) for name, _ in values}

    def _around(self, pivot: Span, values: list[tuple[str, Value]]) -> tuple[float, list[tuple[str, Span]]]:
        """Each value begins nearest to the pivot, and then moves to where it is nearest to all the others."""
        near = [_near(value.places, pivot) for _, value in values]
        chosen = [
            (heading, min(places, key=lambda span: self._distance(span, pivot)))
            for (heading, _), places in zip(values, near, strict=True)
        ]
        total = 0.0
        for at, (heading, value) in enumerate(values):
            others = chosen[:at] + chosen[at + 1 :]
            places = [pivot] if len(values) == 1 else near[at]
            cost, span = min((self._cost(heading, value, span, others), span) for span in places)
            chosen[at], total = (heading, span), total + cost
        return total, chosen

    def _cost(self, heading: str, value: Value, span: Span, others: list[tuple[str, Span]]) -> float:
        distance = sum(self._distance(span, other) for _, other in others) / max(1, len(others))
        # Two values of one cell are two places: "pain; chest pain".
        doubled = any(role == heading and other.overlaps(span) for role, other in others)
        respelt = self._document.text[slice(*span)] != value.text
        return (
            distance
            + _ANOTHER_SENTENCE * doubled
            + _TAKEN * bool(self._taken[heading, span])
            + _RESPELT * respelt
        )

    def _distance(self, one: Span, other: Span) -> int:
        gap = max(one.start, other.start) - min(one.end, other.end)
        if gap <= 0:
            return 0
        return gap + _ANOTHER_SENTENCE * (not self._sentences.around(one, gap + 1).overlaps(other))

    @cached_property
    def _sentences(self) -> Sentences:
        return Sentences(self._document)


def _near(places: list[Span], pivot: Span) -> list[Span]:
    return places[
        max(0, bisect_left(places, pivot) - _NEIGHBOURS) : bisect_right(places, pivot) + _NEIGHBOURS
    ]


def _inside(places: list[Span], quoted: list[Span]) -> list[Span]:
    return [span for span in places if any(quote.contains(span) for quote in quoted)] if quoted else places
