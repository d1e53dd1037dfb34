"""What went wrong, and what was repaired or left out."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

PLACES_KEPT = 100


class SpanloreError(Exception):
    """A mistake that the user can mend. The message says where it is, what was found and what to do."""

    def __init__(self, message: str, where: str = "") -> None:
        super().__init__(f"{where}: {message}" if where else message)


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Around the imports of an optional extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise SpanloreError(
            f'this needs {error.name}. In the project\'s folder: pip install ".[{extra}]"'
        ) from None


@dataclass
class Notice:
    """One kind of repair or omission: how often it happened, and its first places."""

    kind: str
    message: str
    count: int = 0
    places: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        shown = self.places[:3]
        places = "; ".join(shown) + ("; ..." if len(self.places) > len(shown) else "")
        return f"{self.message}: {self.count} ({places})" if places else self.message


class Notices:
    """Notices by kind. Memory stays flat, since only the first places of a kind are kept."""

    def __init__(self) -> None:
        self._by_kind: dict[str, Notice] = {}

    def add(self, kind: str, message: str, where: str = "") -> None:
        notice = self._by_kind.setdefault(kind, Notice(kind, message))
        notice.count += 1
        if where and len(notice.places) < PLACES_KEPT:
            notice.places.append(where)

    def extend(self, others: "Notices") -> None:
        for other in others:
            notice = self._by_kind.setdefault(other.kind, Notice(other.kind, other.message))
            notice.count += other.count
            notice.places = (notice.places + other.places)[:PLACES_KEPT]

    def count(self, kind: str) -> int:
        return self._by_kind[kind].count if kind in self._by_kind else 0

    def __iter__(self) -> Iterator[Notice]:
        return iter(self._by_kind.values())

    def __len__(self) -> int:
        return len(self._by_kind)

    def __repr__(self) -> str:
        return f"Notices({list(self)})"
