"""How term lists fare on labelled examples: how often a match is an entity, and how many entities they hold."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, takewhile
from random import Random

from pydantic import BaseModel

from spanlore.core.document import Document, looked_for
from spanlore.core.labels import same_label
from spanlore.knowledge.terms.lists import TermLists
from spanlore.knowledge.terms.matching import matched, outermost
from spanlore.text.layout import Layout

_CHARACTERS_COUNTED = 30_000
_MOST_COVERAGE = 0.7  # a list that was made from the examples holds all of them, and far less of new text


class Trust(BaseModel):
    """`in_matches` runs from 0 to 1, by a list's label and then the model's.

    By the model's label, `coverage` is the share of names that is listed, and `vocabulary` the share of the rest
    that is made of the lists' words.
    """

    in_matches: dict[str, dict[str, float]] = {}
    coverage: dict[str, float] = {}
    vocabulary: dict[str, float] = {}

    @classmethod
    def counted(
        cls, lists: TermLists, examples: Sequence[Document], labels: Sequence[str], max_width: int
    ) -> "Trust":
        """Each name counts once, however often it occurs."""
        tried, right, gold, listed, familiar = set(), set(), set(), set(), set()
        for layout in map(Layout.of, _sample(examples)):
            entities = {layout.words_of(e.span): e for e in layout.document.entities or ()}
            gold |= {(e.label, e.text.casefold()) for e in entities.values()}
            matches, strange = matched(layout, lists, max_width)
            familiar |= {
                (e.label, e.text.casefold()) for own, e in entities.items() if not any(strange[slice(*own)])
            }
            annotated = [label for label in labels if looked_for(layout.document, label)]
            for words, name, _ in outermost(matches):
                tried |= {(name.term.label, label, name.key) for label in annotated}
                if entity := entities.get(words):
                    right.add((name.term.label, entity.label, name.key))
                    listed.add((entity.label, entity.text.casefold()))
        tries, hits = (Counter(own[:2] for own in group) for group in (tried, right))
        names, held, near = (
            Counter(label for label, _ in group) for group in (gold, listed, familiar - listed)
        )

        def trust(theirs: str, ours: str) -> float:
            expected = 1 if same_label(theirs, ours) else 0 if theirs else 1 / math.sqrt(len(labels))
            return round(min(1, 2 * (hits[theirs, ours] + expected) / (tries[theirs, ours] + 2)), 3)

        return cls(
            in_matches={
                own: {label: n for label in labels if (n := trust(own, label))}
                for own in sorted(lists.labels)
            },
            coverage={label: _share(held[label], names[label]) for label in sorted(held)},
            vocabulary={label: _share(near[label], names[label] - held[label]) for label in sorted(held)},
        )


def _share(part: int, whole: int) -> float:
    return round(min(_MOST_COVERAGE, part / (whole + 3)), 3)


def _sample(examples: Sequence[Document]) -> list[Document]:
    labelled = [document for document in examples if document.entities is not None]
    drawn = Random(0).sample(labelled, len(labelled))
    before = accumulate((len(document.text) for document in drawn), initial=0)
    return drawn[: len(list(takewhile(lambda size: size < _CHARACTERS_COUNTED, before)))]
