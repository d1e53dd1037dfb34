"""The span method: score every span up to a width, and keep the best."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from spanlore.document import Document, Entity, Span
from spanlore.errors import Notices
from spanlore.methods.gold import gold_entities, labels_in
from spanlore.methods.span.candidates import Found, candidates, compatible, overlap_in, width_for
from spanlore.methods.span.network import EntityHead
from spanlore.methods.span.settings import Overlap, SpanInventory, SpanSettings
from spanlore.nn.encoder import Encoder, padded
from spanlore.nn.losses import summed_cross_entropy
from spanlore.nn.pooling import word_means
from spanlore.text.layout import Layout
from spanlore.text.pieces import PieceTokenizer
from spanlore.text.windows import Window, Windower
from spanlore.training.batches import within_budget


@dataclass(frozen=True)
class Example:
    window: Window
    gold: dict[Span, int]
    unannotated: list[bool]

    @property
    def pieces(self) -> int:
        return self.window.pieces

    @property
    def sentence_count(self) -> int:
        return self.window.sentence_count


class SpanMethod(nn.Module):
    def __init__(self, encoder: Encoder, settings: SpanSettings, inventory: SpanInventory) -> None:
        super().__init__()
        self.encoder, self.settings, self.inventory = encoder, settings, inventory
        self.heads = EntityHead(encoder.width, settings.hidden_size, len(inventory.labels), settings.dropout)
        tokenizer = PieceTokenizer(encoder.tokenizer.backend_tokenizer)
        size = min(settings.window, encoder.positions)
        self.windows = Windower(tokenizer, size, settings.context, inventory.max_width)

    @staticmethod
    def take_inventory(layouts: Sequence[Layout], settings: SpanSettings) -> SpanInventory:
        gold = [gold_entities(layout, Notices()) for layout in layouts]
        overlaps = {overlap_in(spans) for spans in gold}
        ranked: tuple[Overlap, ...] = ("crossing", "nested", "flat")
        return SpanInventory(
            labels=labels_in(layouts),
            max_width=settings.max_width or width_for(span for spans in gold for span in spans),
            overlap=next(overlap for overlap in ranked if overlap in overlaps),
        )

    def inherit(self, source: "SpanMethod") -> None:
        """Take over how spans are represented, and the classifiers of "none" and of shared labels."""
        if source.settings.hidden_size != self.settings.hidden_size:
            return
        ours, theirs = self.heads.state_dict(), source.heads.state_dict()
        old = {label: number for number, label in enumerate(["", *source.inventory.labels])}
        for name, weights in ours.items():
            if not name.startswith("classify"):
                weights.copy_(theirs[name])
                continue
            for number, label in enumerate(["", *self.inventory.labels]):
                if label in old:
                    weights[number] = theirs[name][old[label]]

    def examples(self, layouts: Sequence[Layout], notices: Notices, pretraining: bool) -> list[Example]:
        """The examples of one corpus."""
        annotated = labels_in(layouts)
        unannotated = [False, *(label not in annotated for label in self.inventory.labels)]
        classes = {label: number for number, label in enumerate(self.inventory.labels, start=1)}
        examples = []
        for layout in layouts:
            waiting = sorted(gold_entities(layout, notices).items(), reverse=True)
            for window in self.windows(layout):
                gold = {}
                while waiting and waiting[-1][0].start < window.core.end:
                    span, label = waiting.pop()
                    if span.end <= min(window.seen.end, span.start + self.inventory.max_width):
                        gold[span] = classes[label]
                    else:
                        where = f"{layout.document.place}: {layout.text_of(span)[:40]!r}"
                        notices.add(
                            "too-wide", "Entities not learnt: wider than max_width or the window", where
                        )
                examples.append(Example(window, gold, unannotated))
        return examples

    def forward(self, examples: Sequence[Example]) -> Tensor:
        logits, spans = self._score([example.window for example in examples])
        loss = logits.new_zeros(())
        for example, own, scores in zip(examples, spans, logits.split(list(map(len, spans))), strict=True):
            targets = [example.gold.get(Span(*span), 0) for span in own.tolist()]
            loss = loss + summed_cross_entropy(scores, targets, example.unannotated)
        return loss / sum(len(range(*example.window.core)) for example in examples)

    @torch.inference_mode()
    def predict(self, documents: Sequence[Document]) -> list[Document]:
        layouts = [Layout.of(document) for document in documents]
        found: dict[int, list[Found]] = {id(layout): [] for layout in layouts}
        for windows in within_budget([window for layout in layouts for window in self.windows(layout)]):
            logits, spans = self._score(windows)
            parts = logits.softmax(-1).cpu().split([len(own) for own in spans])
            for window, own, probabilities in zip(windows, spans, parts, strict=True):
                found[id(window.layout)] += self._likely(window.layout, own, probabilities.numpy())
        return [self._annotated(layout, found[id(layout)]) for layout in layouts]

    def _score(self, windows: Sequence[Window]) -> tuple[Tensor, list[NDArray[np.int64]]]:
        """The logits of all candidates, and each window's candidates."""
        device = self.encoder.device
        pieces = self.encoder(*self.encoder.pad([window.ids for window in windows]))
        words = word_means(pieces, padded([window.edges for window in windows], 0, device))
        spans = [candidates(window, self.inventory.max_width) for window in windows]
        local = [
            np.insert(spans[row] - window.seen.start, 0, row, axis=1) for row, window in enumerate(windows)
        ]
        return self.heads(words, torch.from_numpy(np.concatenate(local)).to(device)), spans

    def _likely(
        self, layout: Layout, spans: NDArray[np.int64], probabilities: NDArray[np.float32]
    ) -> Iterator[Found]:
        for index in np.flatnonzero(1 - probabilities[:, 0] > self.settings.threshold):
            words, (none, *scores) = Span(*spans[index].tolist()), probabilities[index].tolist()
            if layout.respects_given_words(words):
                yield Found(words, self.inventory.labels[scores.index(max(scores))], max(scores), 1 - none)

    def _annotated(self, layout: Layout, found: list[Found]) -> Document:
        entities = [
            Entity(*layout.characters(item.words), item.label, score=round(item.score, 6))
            for item in compatible(found, self.inventory.overlap)
        ]
        return replace(layout.document.unannotated(), entities=entities)
