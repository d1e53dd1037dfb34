"""What the term lists say of each span, as features that shift its labels' logits.

A feature is scaled by how the lists fare on the model's examples. That is counted anew when they change, so a
poor list is trusted less with no retraining.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from spanlore.backends.network import Indices, Vectors
from spanlore.core.document import Span
from spanlore.knowledge.sources import Knowledge
from spanlore.knowledge.terms.matching import Match, matched
from spanlore.knowledge.terms.trust import Trust
from spanlore.methods.span.settings import SpanInventory
from spanlore.text.layout import Layout

# Each feature with the weight that it starts from, and keeps in a model that was trained without terms.
WEIGHTS = {
    "same": 2.0,
    "short": 1.0,
    "near": 1.0,
    "inside a longer match": -3.0,
    "ends with a match": 2.0,
    "in no list": -2.0,
    "has a word that no list has": -3.5,
}


@dataclass(frozen=True)
class Listed:
    """A document's matches, in order. With `kept` under 1, that share of the names is taken to be listed."""

    matches: list[Match]
    strange_before: Indices  # at each word, how many before it are in no listed name
    trust: Trust
    labels: Sequence[str]
    nests: bool  # whether an entity may lie inside another
    kept: float = 1.0

    def thinned(self, words: Span, kept: float, rng: Random) -> "Listed":
        """For training, so that the network goes on finding names that no list has."""
        matches = self._starting_in(words)
        shown = {key for key in sorted({match.name.key for match in matches}) if rng.random() < kept}
        return replace(self, matches=[match for match in matches if match.name.key in shown], kept=kept)

    def features(self, spans: Indices, seen: Span) -> Vectors:
        """[spans, 2], which lie in `seen` -> [spans, labels, features]"""
        matches = list(
            {(m.words, m.name.term.label, m.likeness): m for m in self._starting_in(seen)}.values()
        )
        by_label = (self.trust.in_matches.get(match.name.term.label, {}) for match in matches)
        trust = np.array([[shares.get(label, 0) for label in self.labels] for shares in by_label], np.float32)
        trust = trust.reshape(len(matches), len(self.labels))
        starts, ends = np.array([match.words for match in matches], np.int64).reshape(-1, 2).T
        equal = (spans[:, :1] == starts) & (spans[:, 1:] == ends)

        def share(condition: np.ndarray) -> Vectors:
            """[spans, matches] -> [spans, labels]"""
            shares: Vectors = np.minimum(condition.astype(np.float32) @ trust, 1)
            return shares

        inside = share((starts <= spans[:, :1]) & (spans[:, 1:] <= ends) & ~equal & (not self.nests))
        ending = share((spans[:, :1] < starts) & (spans[:, 1:] == ends))
        unlisted = 1 - share(equal)
        strange = (self.strange_before[spans[:, 1]] > self.strange_before[spans[:, 0]])[:, None]
        absent, foreign = (
            -np.log1p(-self.kept * np.array([shares.get(label, 0) for label in self.labels])) * unlisted
            for shares in (self.trust.coverage, self.trust.vocabulary)
        )
        alike = [
            share(equal & np.array([match.likeness == kind for match in matches], bool)) * (1 - inside)
            for kind in ("same", "short", "near")
        ]
        return np.stack(
            [*alike, inside, ending * unlisted, absent, foreign * strange], axis=2, dtype=np.float32
        )

    def _starting_in(self, words: Span) -> list[Match]:
        first, end = (bisect_left(self.matches, at, key=lambda match: match.words.start) for at in words)
        return self.matches[first:end]


def listed_in(layout: Layout, knowledge: Knowledge | None, inventory: SpanInventory) -> Listed | None:
    """What the term lists, as they are now, say of a document."""
    if not (knowledge and inventory.labels and (lists := knowledge.terms)):
        return None
    trust = (
        knowledge.trust(inventory.labels)
        if knowledge.summary.samples or not inventory.trust
        else inventory.trust
    )
    matches, strange = matched(layout, lists, inventory.max_width)
    return Listed(
        matches, np.cumsum([0, *strange]), trust or Trust(), inventory.labels, inventory.overlap != "flat"
    )
