"""From likely anchors and fields to records."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from spanlore.backends.network import Vectors
from spanlore.core.document import Field, Record, Span
from spanlore.methods.candidates import Found, compatible
from spanlore.methods.span.records.pairs import FIELD_WORDS
from spanlore.methods.span.settings import SpanInventory
from spanlore.text.layout import Layout

_FIELD_THRESHOLD = 0.4


@dataclass
class Anchored:
    """Probabilities: of each record label at these words, and of spans in roles if there is a record."""

    anchor: Span
    labels: Vectors
    fields: dict[tuple[Span, int], float] = field(default_factory=dict)


@dataclass
class _Guess:
    anchor: Span
    label: str
    score: float
    fields: list[Found]

    def is_same_as(self, likelier: "_Guess") -> bool:
        """Two guesses at one record's anchor share its probability, so both cannot pass one half."""
        ours, theirs = ({(found.words, found.label) for found in guess.fields} for guess in (self, likelier))
        alike = 2 * len(ours & theirs) > len(ours | theirs)
        return self.anchor.overlaps(likelier.anchor) or (alike and self.score <= 0.5)


def records(anchored: Iterable[Anchored], layout: Layout, inventory: SpanInventory) -> list[Record]:
    labels = list(inventory.record_roles)
    guesses = []
    for item in anchored:
        if layout.respects_given_words(item.anchor):
            label = labels[item.labels.argmax()]
            guesses.append(
                _Guess(item.anchor, label, item.labels.sum().item(), _fields(item, label, layout, inventory))
            )
    return [
        Record(
            guess.label,
            layout.characters(guess.anchor),
            tuple(Field(f.label, *layout.characters(f.words), score=round(f.score, 6)) for f in guess.fields),
            round(min(1, guess.score), 6),
        )
        for guess in sorted(_merged(guesses), key=lambda guess: guess.anchor)
        if guess.score > max(0.03, 0.3 * inventory.record_practice)
    ]


def _merged(guesses: Sequence[_Guess]) -> Iterable[_Guess]:
    """The likeliest anchor of a record takes the probability of the others."""
    kept: dict[int, list[_Guess]] = {}  # by stretch of text, so that the work stays linear
    for guess in sorted(guesses, key=lambda guess: (-guess.score, guess.anchor)):
        stretch = guess.anchor.start // FIELD_WORDS
        near = (other for at in (stretch, stretch - 1, stretch + 1) for other in kept.get(at, ()))
        if same := next(filter(guess.is_same_as, near), None):
            same.score += guess.score
        else:
            kept.setdefault(stretch, []).append(guess)
    return (guess for stretch in kept.values() for guess in stretch)


def _fields(item: Anchored, label: str, layout: Layout, inventory: SpanInventory) -> list[Found]:
    """Those of one role do not overlap."""
    roles, by_role = inventory.roles, dict[str, list[Found]]()
    for (words, at), score in item.fields.items():
        if score > _FIELD_THRESHOLD and at < len(roles) and layout.respects_given_words(words):
            by_role.setdefault(roles[at], []).append(Found(words, roles[at], score, score))
    fields: list[Found] = []
    for role in filter(by_role.__contains__, inventory.record_roles[label]):
        single = role in inventory.single_roles
        fields += (
            [max(by_role[role], key=lambda found: found.score)]
            if single
            else compatible(by_role[role], "flat")
        )
    return sorted(fields, key=lambda found: (found.words.start, -found.words.end, found.label))
