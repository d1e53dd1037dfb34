"""Groups of rows that are small enough to go through an encoder at once."""

from collections.abc import Iterator, Sequence
from typing import Protocol, TypeVar

PIECES_AT_ONCE = 1024


class HasPieces(Protocol):
    @property
    def pieces(self) -> int: ...


Row = TypeVar("Row", bound=HasPieces)


def within_budget(rows: Sequence[Row], budget: int = PIECES_AT_ONCE) -> Iterator[list[Row]]:
    """Groups, shortest first, that stay under `budget` pieces when padded. This bounds memory."""
    group: list[Row] = []
    for row in sorted(rows, key=lambda row: row.pieces):
        if group and (len(group) + 1) * row.pieces > budget:
            yield group
            group = []
        group.append(row)
    if group:
        yield group
