"""Which prediction stands for which item of the gold, where they are not equal."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from typing import TypeVar

from spanlore.core.document import Record

Item = TypeVar("Item")


def matched(
    gold: Sequence[Item], predicted: Sequence[Item], parts: Callable[[Item], Collection[Hashable]]
) -> dict[int, int]:
    """One to one, by index from `gold` to `predicted`. Those that share most of their parts are matched first."""
    owners, sizes = defaultdict[Hashable, list[int]](list), []
    for number, own in enumerate(map(parts, gold)):
        sizes.append(len(own))
        for part in own:
            owners[part].append(number)
    rivals = []
    for guess, own in enumerate(map(parts, predicted)):
        for number, shared in Counter(owner for part in own for owner in owners.get(part, ())).items():
            rivals.append((-shared / (len(own) + sizes[number] - shared), number, guess))
    partners: dict[int, int] = {}
    taken = set()
    for _, number, guess in sorted(rivals):
        if number not in partners and guess not in taken:
            partners[number] = guess
            taken.add(guess)
    return partners


def record_parts(record: Record) -> set[tuple[str, str | None, int]]:
    """The characters of its anchor, and those of its fields in their roles."""
    spans = [(None, record.anchor), *((field.role, field.span) for field in record.fields)]
    return {(record.label, role, at) for role, span in spans for at in range(*span)}
