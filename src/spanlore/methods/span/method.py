"""The span method: score every span up to a width, and the pairs of the best."""

from collections.abc import Iterator, Sequence

import torch
from torch import Tensor, nn

from spanlore.document import Document
from spanlore.errors import Notices
from spanlore.methods.gold import labels_in
from spanlore.methods.span.decoding import Findings
from spanlore.methods.span.examples import Example, ExampleMaker, take_inventory
from spanlore.methods.span.heads import SpanHeads
from spanlore.methods.span.segments import SEGMENT_PIECES, Segment, segments
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.nn.encoder import Encoder, padded
from spanlore.nn.pooling import word_means
from spanlore.text.layout import Layout
from spanlore.text.pieces import PieceTokenizer
from spanlore.text.windows import Windower
from spanlore.training.batches import within_budget

_PIECES_HELD = 8192


class SpanMethod(nn.Module):
    layers = ("entities", "relations", "clusters")
    take_inventory = staticmethod(take_inventory)

    def __init__(self, encoder: Encoder, settings: SpanSettings, inventory: SpanInventory) -> None:
        super().__init__()
        self.encoder, self.settings, self.inventory = encoder, settings, inventory
        self.effort = 2 if inventory.has_pairs else 1  # pairs start to learn once spans are found
        self.symmetric = settings.symmetric
        self.heads = SpanHeads(encoder.width, settings, inventory)
        tokenizer = PieceTokenizer(encoder.tokenizer.backend_tokenizer)
        size = min(settings.window, encoder.positions)
        self.windows = Windower(
            tokenizer, size, settings.context, inventory.max_width, inventory.lone_sentences
        )

    def inherit(self, source: "SpanMethod") -> None:
        """Take over every layer of the same shape, and of a classifier the rows of shared labels."""
        ours, theirs = self.heads.state_dict(), source.heads.state_dict()
        new, old = self.inventory, source.inventory
        classifiers = {
            f"spans.classify.{len(self.heads.spans.classify) - 1}.": (["", *new.labels], ["", *old.labels]),
            "relations.pairs.finish.5.": (new.relation_labels, old.relation_labels),
        }
        for name in ours.keys() & theirs.keys():
            labels = next((labels for prefix, labels in classifiers.items() if name.startswith(prefix)), None)
            if labels is None and ours[name].shape == theirs[name].shape:
                ours[name].copy_(theirs[name])
            elif labels is not None and ours[name].shape[1:] == theirs[name].shape[1:]:
                for label in set(labels[0]) & set(labels[1]):
                    ours[name][labels[0].index(label)] = theirs[name][labels[1].index(label)]

    def examples(self, layouts: Sequence[Layout], notices: Notices, pretraining: bool) -> list[Example]:
        """The examples of one corpus."""
        make = ExampleMaker(self.settings, self.inventory, labels_in(layouts), notices)
        return [example for layout in layouts for example in make(layout, list(self._segments(layout)))]

    def forward(self, examples: Sequence[Example]) -> Tensor:
        words = self._words([example.segment for example in examples])
        losses = [self.heads.loss(example, own) for example, own in zip(examples, words, strict=True)]
        return torch.stack(losses).sum() / sum(len(range(*example.segment.core)) for example in examples)

    @torch.inference_mode()
    def predict(self, documents: Sequence[Document]) -> list[Document]:
        findings = [Findings(Layout.of(document), self.settings, self.inventory) for document in documents]
        owner = {id(own.layout): own for own in findings}
        mentions = None
        for segment, words in self._encoded([s for own in findings for s in self._segments(own.layout)]):
            own, before = owner[id(segment.layout)], mentions if segment.core.start else None
            scored = self.heads(segment, words, self.heads.candidates(segment), before)
            own.add_entities(scored.spans, self.heads.entity_probabilities(scored).cpu().numpy())
            if scored.links is not None:
                own.links += scored.links.chosen()
                mentions = scored.links.mentions
            if self.heads.relations is not None:
                own.relations += self.heads.relations.found(scored.pairs)
        return [own.document() for own in findings]

    def _segments(self, layout: Layout) -> Iterator[Segment]:
        return segments(self.windows(layout), SEGMENT_PIECES if self.inventory.has_pairs else 0)

    def _encoded(self, waiting: list[Segment]) -> Iterator[tuple[Segment, list[Tensor]]]:
        """Segments in order with their words, holding enough at a time to batch windows of like length."""
        held, pieces = [], 0
        for segment in waiting:
            held.append(segment)
            pieces += segment.pieces
            if pieces >= _PIECES_HELD or segment is waiting[-1]:
                yield from zip(held, self._words(held), strict=True)
                held, pieces = [], 0

    def _words(self, batch: Sequence[Segment]) -> list[list[Tensor]]:
        """For each window of each segment, [words, width]."""
        vectors = {}
        for windows in within_budget([window for segment in batch for window in segment.windows]):
            pieces = self.encoder([window.ids for window in windows])
            words = word_means(pieces, padded([window.edges for window in windows], 0, pieces.device))
            for window, own in zip(windows, words.unbind(), strict=True):
                vectors[id(window)] = own[: len(window.edges) - 1]
        return [[vectors[id(window)] for window in segment.windows] for segment in batch]
