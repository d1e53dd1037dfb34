"""The span method: score every span up to a width, and the pairs of the best."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import torch
from torch import Tensor, nn

from spanlore.backends.torch.encoder import Encoder
from spanlore.backends.torch.markers import ROLES
from spanlore.backends.torch.pooling import word_means
from spanlore.backends.torch.runner import TorchNetwork
from spanlore.core.errors import Notices
from spanlore.knowledge.sources import Knowledge
from spanlore.methods.span.examples import Example, ExampleMaker, take_inventory
from spanlore.methods.span.heads import SpanHeads
from spanlore.methods.span.marking import PAIRS_AT_ONCE, Marked, Pair, by_window
from spanlore.methods.span.prediction import SpanPredictor
from spanlore.methods.span.prompt_examples import Asked, all_prompts, drawn_prompts
from spanlore.methods.span.prompts import mask_rows
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.methods.span.statements import Statements
from spanlore.methods.span.term_features import listed_in
from spanlore.methods.span.variation import varied
from spanlore.methods.trainable import Setup
from spanlore.text.layout import Layout
from spanlore.text.windows import Window


class SpanMethod(nn.Module):
    name = "span"
    layers: tuple[str, ...] = ("entities", "relations", "clusters", "records")

    def __init__(
        self,
        encoder: Encoder,
        settings: SpanSettings,
        inventory: SpanInventory,
        knowledge: Knowledge | None = None,
    ) -> None:
        super().__init__()
        self.encoder, self.settings, self.inventory = encoder, settings, inventory
        self.effort = _effort(inventory)
        self.heads = SpanHeads(encoder, settings, inventory)
        self.network = TorchNetwork(encoder, self.heads, self.heads.cases, one_way=inventory.mask is not None)
        self.predictor = self.predictor_for(knowledge)

    def predictor_for(self, knowledge: Knowledge | None) -> SpanPredictor:
        return SpanPredictor(self.network, self.settings, self.inventory, knowledge)

    @staticmethod
    def take_inventory(layouts: Sequence[Layout], settings: SpanSettings, setup: Setup) -> SpanInventory:
        return take_inventory(layouts, settings, setup)

    def inherit(self, source: "SpanMethod") -> None:
        self.heads.inherit(source.heads)

    def examples(
        self, layouts: Sequence[Layout], notices: Notices, pretraining: bool = False
    ) -> list[Example]:
        make = ExampleMaker(self.settings, self.inventory, notices)
        predictor, knowledge = self.predictor, self.predictor.context.knowledge
        examples = [
            example
            for layout in map(predictor.as_read, layouts)
            for example in make(
                layout, list(predictor.segments(layout)), listed_in(layout, knowledge, self.inventory)
            )
        ]
        if pretraining and self.heads.prompts:  # the encoder must learn to say the words themselves
            self.heads.prompts.requires_grad_(False)
        # A fresh language model reads already. Examples that it knows by heart would teach it to stop.
        learns_to_read = self.inventory.worded or not self.encoder.has_lm_head
        if knowledge and predictor.context.prompts and learns_to_read:
            statements = Statements(knowledge, self.network.tokenizer, self.settings.labels)
            for example in examples:
                _look_up(example, statements, mentions=not pretraining)
        # An encoder need not read about a name that it knows, and a base is to serve names that it has never met.
        share = self.settings.invented_share
        return [replace(e, respelt_share=share) if pretraining or e.statements else e for e in examples]

    def forward(self, examples: Sequence[Example]) -> Tensor:
        examples = [varied(example, self.predictor.windows, self.settings) for example in examples]
        marked = [(example, window) for example in examples for window in self._marked(example)]
        asked = [self._prompts(example, window, examples) for example, (window, _) in marked]
        prompts = [[prompt for prompt, _ in questions] for questions in asked]
        if self.heads.markers and any(pairs for _, (_, pairs) in marked):
            subwords = [
                self.heads.markers(
                    self.encoder, [*item.blocks(e.entities or {}, self.inventory.marker or 0), *more]
                )
                for (e, item), more in zip(marked, prompts, strict=True)
            ]
        else:
            subwords = self.network.subwords(
                [[window.block, *more] for (_, (window, _)), more in zip(marked, prompts, strict=True)]
            )
        encoded = map(_word_means, (window for _, (window, _) in marked), subwords)
        losses = [
            self.heads.loss(example, [next(encoded) for _ in example.segment.windows]) for example in examples
        ]
        for (example, (window, pairs)), questions, vectors in zip(marked, asked, subwords, strict=True):
            first_prompt = window.subwords + ROLES * len(pairs)
            if pairs and self.heads.marked:
                losses.append(self.heads.marked.loss(example, pairs, vectors[window.subwords : first_prompt]))
            if questions and self.heads.prompts:
                answers = self.heads.prompts(vectors[first_prompt:][mask_rows(p for p, _ in questions)])
                labels = torch.tensor([label for _, label in questions], device=answers.device)
                losses.append(nn.functional.cross_entropy(answers, labels, reduction="sum"))
        return torch.stack(losses).sum() / sum(len(range(*example.segment.core)) for example in examples)

    def _prompts(self, example: Example, window: Window, batch: Sequence[Example]) -> list[Asked]:
        if (prompts := self.predictor.context.prompts) is None:
            return []
        if self.network.memory is not None:
            return all_prompts(prompts, example, window)
        return drawn_prompts(prompts, example, window, batch)

    def _marked(self, example: Example) -> list[Marked]:
        """Each window with its pairs of gold spans. Of too many, the related ones and a sample of the rest."""
        gold, layout, reach = example.relations, example.segment.layout, self.inventory.relation_reach
        encoder_learns = self.network.memory is None
        if gold is None or self.heads.marked is None or example.is_draft or not encoder_learns:
            return by_window(example.segment.windows, ())
        spans = sorted({*example.arguments, *(example.entities or ())})
        sentence = {span: layout.sentence_at(span.start) for span in spans}
        near = (pair for pair in combinations(spans, 2) if sentence[pair[1]] - sentence[pair[0]] <= reach)

        def limited(pairs: Sequence[Pair]) -> Sequence[Pair]:
            if len(pairs) <= PAIRS_AT_ONCE:
                return pairs
            drawn = (pairs[at] for at in torch.randperm(len(pairs)).tolist())
            return sorted(drawn, key=lambda pair: pair not in gold and pair[::-1] not in gold)[:PAIRS_AT_ONCE]

        return [Marked(window, limited(pairs)) for window, pairs in by_window(example.segment.windows, near)]


def _effort(inventory: SpanInventory) -> float:
    """Pairs start to learn once spans are found, though fields wait for no pruner. Prompts speed learning up."""
    if inventory.relation_labels or inventory.coreference:
        return 3
    return 1.5 if inventory.record_roles else 1 if inventory.mask is None else 0.8


def _look_up(example: Example, statements: Statements, mentions: bool) -> None:
    layout = example.segment.layout
    for name in example.entities or ():
        if said := statements.about(layout.text_of(name), mentions, layout.document):
            example.statements[name] = said


def _word_means(window: Window, subwords: Tensor) -> Tensor:
    return word_means(subwords[None], torch.tensor([window.edges], device=subwords.device))[0]
