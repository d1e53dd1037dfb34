"""Extraction with the span method, on any network."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spanlore.backends.network import Indices, Network, Reading, Vectors, softmax, word_vectors
from spanlore.backends.window_cache import WindowCache
from spanlore.core.batching import batched
from spanlore.core.document import Document
from spanlore.knowledge.sources import Knowledge
from spanlore.methods.candidates import candidates
from spanlore.methods.span.decoding import Findings
from spanlore.methods.span.pairing import argument_pairs, as_spans, best_rows, mention_pairs
from spanlore.methods.span.prompts import Prompts
from spanlore.methods.span.records.prediction import Nearby, field_logits, find_records
from spanlore.methods.span.rescorers import DOCUMENT_RESCORERS, WINDOW_RESCORERS
from spanlore.methods.span.rescorers.protocol import Context
from spanlore.methods.span.rescorers.terms import term_weights
from spanlore.methods.span.segments import SEGMENT_SUBWORDS, Segment, segments
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.methods.span.term_features import listed_in
from spanlore.text.layout import Layout
from spanlore.text.windows import Window, Windower

_SUBWORDS_HELD = 8192
_READINGS_HELD = 2048  # subwords; a base-size encoder's keys and values take 74 KB for each


class _Mentions(NamedTuple):
    spans: Indices
    vectors: Vectors
    scores: Vectors


class _Carried(NamedTuple):
    """What the next segment of a document needs of this one."""

    mentions: _Mentions | None = None
    nearby: Nearby | None = None


class _Read(NamedTuple):
    words: Vectors
    reading: Reading | None


class SpanPredictor:
    def __init__(
        self, network: Network, settings: SpanSettings, inventory: SpanInventory, knowledge: Knowledge | None
    ) -> None:
        self.network, self.settings, self.inventory = network, settings, inventory
        self.symmetric, self.looks_up = (
            settings.symmetric,
            knowledge is not None and inventory.mask is not None,
        )
        self._window_cache = WindowCache(network)
        self.windows = Windower(
            network.tokenizer,
            min(settings.window, network.positions),
            settings.context,
            inventory.max_width,
            inventory.lone_sentences,
            settings.caseless_share > 0,
            inventory.marks_capitals,
        )
        prompts = (
            None if inventory.mask is None else Prompts(network.tokenizer, inventory.mask, network.positions)
        )
        self.context = Context(network, self.windows, settings, inventory, knowledge, prompts)
        self._rescorers = lru_cache(1)(
            lambda _: [
                [rescorer for build in builders if (rescorer := build(self.context))]
                for builders in (WINDOW_RESCORERS, DOCUMENT_RESCORERS)
            ]
        )

    def predict(self, documents: Sequence[Document]) -> list[Document]:
        return [findings.document() for findings in self.findings(documents)]

    def findings(self, documents: Sequence[Document]) -> list[Findings]:
        knowledge, inventory = self.context.knowledge, self.inventory
        by_window, by_document = self._rescorers(knowledge and knowledge.store.state)
        batch = [
            Findings(layout, self.settings, inventory, listed_in(layout, knowledge, inventory))
            for layout in map(self.as_read, map(Layout.of, documents))
        ]
        waiting = ((findings, segment) for findings in batch for segment in self.segments(findings.layout))
        carried, held = _Carried(), _SUBWORDS_HELD if inventory.mask is None else _READINGS_HELD
        for group in batched(waiting, held, lambda item: item[1].subwords):
            read = self._read([window for _, segment in group for window in segment.windows])
            parts = [replace(findings, scored=[]) for findings, _ in group]  # they share all else
            for part, (_, segment) in zip(parts, group, strict=True):
                before = carried if segment.core.start else _Carried()
                carried = self._score(part, segment, [next(read) for _ in segment.windows], before)
            for rescore in by_window:
                rescore(parts)
            for part, (findings, _) in zip(parts, group, strict=True):
                findings.scored += [scored._replace(reading=None) for scored in part.scored]
        for rescore in by_document:
            rescore(batch)
        return batch

    def exercise(self) -> None:
        """Runs the layers that a text may do without, so that an export has them all."""
        (window,) = self.windows(Layout.of(Document("a b")))
        ((words, _),), spans = self._read([window]), candidates(window, 2)
        term_weights(self.network, self.inventory)
        if self.context.prompts:
            self.network.run("prompts", words)
        if self.inventory.record_roles:
            field_logits(self.network, self._vectors(window, words, spans), *np.zeros((4, 2), np.int64))

    def as_read(self, layout: Layout) -> Layout:
        layout = self.inventory.laid_out(layout)
        return layout.with_whole_brackets() if self.settings.treebank_brackets else layout

    def segments(self, layout: Layout) -> Iterator[Segment]:
        return segments(self.windows(layout), SEGMENT_SUBWORDS if self.inventory.has_pairs else 0)

    def _read(self, windows: Sequence[Window]) -> Iterator[_Read]:
        blocks = [window.block for window in windows]
        if self.context.prompts is None:
            for window, subwords in zip(windows, self._window_cache.read(blocks), strict=True):
                yield _Read(word_vectors(subwords, window.edges), None)
        else:
            for window, reading in zip(windows, self._window_cache.read_keeping(blocks), strict=True):
                yield _Read(word_vectors(reading.vectors, window.edges), reading)

    def _vectors(self, window: Window, words: Vectors, spans: Indices) -> Vectors:
        return self.network.run("spans.vectors", words, *np.ascontiguousarray(spans.T - window.seen.start))

    def _score(self, findings: Findings, segment: Segment, read: list[_Read], before: _Carried) -> _Carried:
        """Adds the segment's spans, links, relations and records to `findings`."""
        words, readings = [seen.words for seen in read], [seen.reading for seen in read]
        parts = [candidates(window, self.inventory.max_width) for window in segment.windows]
        spans, mentions, nearby = np.concatenate(parts), None, None
        vectors = np.concatenate(list(map(self._vectors, segment.windows, words, parts)))
        if self.inventory.coreference:
            mentions = self._link(findings, spans, vectors, before.mentions)
        if self.inventory.relation_labels:
            cores = [seen[window.core_slice] for window, seen in zip(segment.windows, words, strict=True)]
            self._relate(findings, segment, np.concatenate(cores), spans, vectors)
        if self.inventory.record_roles:
            found, nearby = find_records(
                self.network, findings.layout, self.inventory, spans, vectors, before.nearby
            )
            findings.anchored += found
        logits = np.split(self.network.run("spans.classify", vectors), np.cumsum(list(map(len, parts))))
        for scored in zip(segment.windows, parts, logits, readings, strict=False):
            findings.add_spans(*scored)
        return _Carried(mentions, nearby)

    def _link(
        self, findings: Findings, spans: Indices, vectors: Vectors, before: _Mentions | None
    ) -> _Mentions:
        """The previous segment's mentions that are still in reach may be antecedents. Updates `vectors`."""
        reach, scores = self.settings.coreference_reach, self.network.run("coreference.pruner", vectors)
        rows = best_rows(spans, scores, np.zeros(len(spans), np.int64), self.settings.spans_per_word)
        mentions = new = _Mentions(spans[rows], vectors[rows], scores[rows])
        if before is not None:
            near = before.spans[:, 0] >= new.spans[0, 0] - reach
            mentions = _Mentions(
                np.concatenate([before.spans[near], new.spans]),
                np.concatenate([before.vectors[near], new.vectors]),
                np.concatenate([before.scores[near], new.scores]),
            )
        remembered = len(mentions.spans) - len(rows)
        pairs = mention_pairs(findings.layout, mentions.spans, remembered, reach)
        logits = np.full((len(rows), 1 + len(mentions.spans)), -np.inf, np.float32)
        logits[:, 0] = 0
        logits[pairs.later - remembered, pairs.earlier + 1] = self.network.run(
            "coreference", mentions.vectors, mentions.scores, *pairs
        )
        known = as_spans(mentions.spans)
        chosen = zip(known[remembered:], logits.argmax(1).tolist(), strict=True)
        findings.links += [(mention, known[column - 1]) for mention, column in chosen if column]
        if self.settings.coreference_update:
            vectors[rows] = self.network.run("coreference.gate", new.vectors, mentions.vectors, logits)
        return mentions

    def _relate(
        self, findings: Findings, segment: Segment, words: Vectors, spans: Indices, vectors: Vectors
    ) -> None:
        scores = self.network.run("relations.pruner", vectors)
        rows = best_rows(spans, scores, segment.sentences_of(spans[:, 0]), self.settings.spans_per_word)
        pairs = argument_pairs(segment, spans[rows], self.inventory.relation_reach)
        logits = self.network.run("relations", words, vectors[rows], scores[rows], *pairs)
        findings.add_relations(spans[rows][pairs.heads], spans[rows][pairs.tails], softmax(logits))
