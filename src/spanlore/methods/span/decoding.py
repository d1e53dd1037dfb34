"""The scores of a document's spans and pairs, and the annotations that follow from them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from spanlore.backends.network import Indices, Reading, Vectors, softmax
from spanlore.core.document import Document, Entity, Evidence, Relation, Span, anchors
from spanlore.core.groups import merged_groups
from spanlore.methods.candidates import Found, compatible
from spanlore.methods.span.pairing import as_spans
from spanlore.methods.span.records.decoding import Anchored, records
from spanlore.methods.span.relation_types import argument_labels, fits
from spanlore.methods.span.settings import (
    LABEL_MAP,
    PRESENCE_MAP,
    SpanInventory,
    SpanSettings,
    entity_threshold,
)
from spanlore.methods.span.term_features import Listed
from spanlore.text.layout import Layout
from spanlore.text.windows import Window

_PLAUSIBLE = 1e-3
_HOPELESS = 1e-6  # no rescorer raises a span from here to a threshold


class Scored(NamedTuple):
    """The entity logits of spans that start in a window's core."""

    window: Window
    spans: Indices
    logits: Vectors
    reading: Reading | None = None  # for prompts; it is large, and soon dropped


@dataclass
class Findings:
    """Spans are word ranges. In rows of logits and probabilities, column 0 is "none"."""

    layout: Layout
    settings: SpanSettings
    inventory: SpanInventory
    listed: Listed | None = None
    scored: list[Scored] = field(default_factory=list)
    evidence: dict[Span, tuple[Evidence, ...]] = field(default_factory=dict)
    links: list[tuple[Span, Span]] = field(default_factory=list)
    pairs: dict[tuple[Span, Span], Vectors] = field(default_factory=dict)  # by head and tail
    anchored: list[Anchored] = field(default_factory=list)

    @property
    def threshold(self) -> float:
        return entity_threshold(self.settings, self.inventory)

    def add_spans(self, window: Window, spans: Indices, logits: Vectors, reading: Reading | None) -> None:
        rows = softmax(logits)[:, 1:].sum(1) > min(_HOPELESS, self.threshold)
        self.scored.append(Scored(window, spans[rows], logits[rows], reading))

    def add_relations(self, heads: Indices, tails: Indices, probabilities: Vectors) -> None:
        rows = 1 - probabilities[:, 0] > min(_PLAUSIBLE, self.settings.relation_threshold)
        ends = zip(as_spans(heads[rows]), as_spans(tails[rows]), strict=True)
        self.pairs |= dict(zip(ends, probabilities[rows], strict=True))

    def plausible(self) -> dict[Span, Vectors]:
        """The probabilities of the spans that are at all likely."""
        result: dict[Span, Vectors] = {}
        for _, spans, logits, _ in self.scored:
            probabilities = softmax(logits)
            rows = 1 - probabilities[:, 0] > min(_PLAUSIBLE, self.threshold)
            result.update(zip(as_spans(spans[rows]), probabilities[rows], strict=True))
        return result

    def entities(self, plausible: Mapping[Span, Vectors]) -> list[Found]:
        found, threshold = [], self.threshold
        for words, row in plausible.items():
            none, *scores = row.tolist()
            if 1 - none > threshold and self.layout.respects_given_words(words):
                label = self.inventory.labels[scores.index(max(scores))]
                found.append(Found(words, label, max(scores), 1 - none))
        return compatible(found, self.inventory.overlap)

    def document(self) -> Document:
        inventory, characters = self.inventory, self.layout.characters
        entities = [
            Entity(
                *characters(words),
                label,
                score=self._probability(score, presence),
                evidence=self.evidence.get(words, ()),
            )
            for words, label, score, presence in self.entities(self.plausible())
        ]
        clusters = [
            list(map(characters, mentions))
            for cluster in sorted(map(sorted, merged_groups(self.links)))
            if len(mentions := list(filter(self.layout.respects_given_words, cluster))) > 1
        ]
        document = replace(
            self.layout.document.unannotated(),
            entities=entities if inventory.labels else None,
            clusters=clusters if inventory.coreference else None,
            records=records(self.anchored, self.layout, inventory) if inventory.record_roles else None,
        )
        return (
            replace(document, relations=self._relations(document)) if inventory.relation_labels else document
        )

    def _probability(self, score: float, presence: float) -> float:
        """The network errs far more in how sure it is of a name than of its label, so each has its own map."""
        if self.inventory.maps_scores:
            score = (PRESENCE_MAP(presence) or 0) * (LABEL_MAP(score / presence) or 0)
        return round(score, 6)

    def _relations(self, document: Document) -> list[Relation]:
        """A symmetric relation is given once, from the earlier span."""
        best: dict[tuple[Span, Span, str], float] = {}
        for head, tail, scores in self._possible_pairs(document):
            if sum(scores.values()) > self.settings.relation_threshold:
                label = max(scores, key=scores.__getitem__)
                key = (
                    (tail, head, label)
                    if label in self.settings.symmetric and tail < head
                    else (head, tail, label)
                )
                best[key] = max(scores[label], best.get(key, 0))
        return [Relation(*key, round(score, 6)) for key, score in sorted(best.items())]

    def _possible_pairs(self, document: Document) -> Iterator[tuple[Span, Span, dict[str, float]]]:
        """By their characters, with the probability of each relation that may join them."""
        known, labels = anchors(document), argument_labels(document)
        for words, row in self.pairs.items():
            head, tail = map(self.layout.characters, words)
            scores = dict(zip(self.inventory.relation_labels, row[1:].tolist(), strict=True))
            if not (self.inventory.labels and self.settings.relations_need_entities):
                if all(map(self.layout.respects_given_words, words)):
                    yield head, tail, scores
            elif known >= {head, tail}:
                ends = labels.get(head, ()), labels.get(tail, ())
                yield head, tail, {label: p for label, p in scores.items() if self._may_join(label, *ends)}

    def _may_join(self, label: str, heads: Sequence[str], tails: Sequence[str]) -> bool:
        pairs = self.inventory.relation_types.get(label, ())
        return fits(pairs, heads, tails) or (label in self.settings.symmetric and fits(pairs, tails, heads))
