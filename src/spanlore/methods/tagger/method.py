"""Self-adaptive NER (Nishida, Yoshinaga and Nishida): BIO tags in two passes, the second reading passages."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from spanlore.document import Document, Entity, Span
from spanlore.errors import Notices
from spanlore.lookup.companions import Companions
from spanlore.lookup.reading import FIRST_TAG_TYPE, Reading, evidence_for, input_block, read
from spanlore.lookup.retriever import Retrieved, Retriever
from spanlore.methods.gold import gold_entities, labels_in
from spanlore.methods.tagger.decisions import Choice, Guess, entities, guesses
from spanlore.methods.tagger.settings import TaggerInventory, TaggerSettings
from spanlore.nn.blocks import BlockReader
from spanlore.nn.encoder import Encoder, padded
from spanlore.nn.losses import summed_cross_entropy
from spanlore.nn.pooling import word_means
from spanlore.text.layout import Layout, are_lone_sentences
from spanlore.text.pieces import PieceTokenizer
from spanlore.text.tags import OUTSIDE, ranges_from_tags, tags_from_ranges
from spanlore.text.windows import Window, Windower
from spanlore.training.batches import within_budget


@dataclass(frozen=True)
class Example:
    window: Window
    targets: list[int]  # a class for each word that the window sees
    gold: frozenset[tuple[Span, str]]
    unannotated: list[bool]
    companions: Companions | None
    pieces: int  # with the passages to come

    @property
    def sentence_count(self) -> int:
        return self.window.sentence_count


@dataclass(frozen=True)
class _Tagged:
    """A window's verdict on each word that it sees. `sure` words kept their first-pass tag."""

    choices: list[Choice]
    sure: frozenset[int] = frozenset()
    readings: Sequence[Reading] = ()


class TaggerHeads(nn.Module):
    def __init__(self, encoder: Encoder, tags: int, dense: bool) -> None:
        super().__init__()
        self.reader = BlockReader(encoder, FIRST_TAG_TYPE + tags, dense)
        self.classify = nn.Sequential(nn.Dropout(0.1), nn.Linear(encoder.width, tags))


class TaggerMethod(nn.Module):
    """Without a `retriever` this is the plain one-pass tagger."""

    layers = ("entities",)
    symmetric = ()
    effort = 1

    def __init__(self, encoder: Encoder, settings: TaggerSettings, inventory: TaggerInventory) -> None:
        super().__init__()
        self.encoder, self.settings, self.inventory = encoder, settings, inventory
        self.retriever: Retriever | None = None
        self.tags = [OUTSIDE, *((prefix, label) for label in inventory.labels for prefix in "BI")]
        self.classes = {tag: number for number, tag in enumerate(self.tags)}
        self.heads = TaggerHeads(encoder, len(self.tags), settings.attention == "dense")
        self._passage_size = min(settings.passage_pieces, encoder.positions // 2)
        size = min(settings.window, encoder.positions - self._passage_size)
        self.windows = Windower(
            PieceTokenizer(encoder.tokenizer.backend_tokenizer),
            size,
            settings.context,
            1,
            inventory.lone_sentences,
        )

    @staticmethod
    def take_inventory(layouts: Sequence[Layout], settings: TaggerSettings) -> TaggerInventory:
        return TaggerInventory(labels=labels_in(layouts), lone_sentences=are_lone_sentences(layouts))

    def inherit(self, source: "TaggerMethod") -> None:
        """Take over what carries to a new label set: the marks of input and raw text, and shared tags."""
        ours, theirs = self.heads.state_dict(), source.heads.state_dict()
        ours["reader.types"][:FIRST_TAG_TYPE] = theirs["reader.types"][:FIRST_TAG_TYPE]
        for tag, new in self.classes.items():
            old = source.classes.get(tag)
            # A new label's mark starts as that of raw text, which the encoder has learnt to read.
            ours["reader.types"][FIRST_TAG_TYPE + new] = theirs["reader.types"][
                FIRST_TAG_TYPE + (-1 if old is None else old)
            ]
            if old is not None and self.classes.keys() <= source.classes.keys():
                for name in ("classify.1.weight", "classify.1.bias"):
                    ours[name][new] = theirs[name][old]

    def examples(self, layouts: Sequence[Layout], notices: Notices, pretraining: bool) -> list[Example]:
        """The examples of one corpus."""
        settings, annotated = self.settings, {"", *labels_in(layouts)}
        unannotated = [label not in annotated for _, label in self.tags]
        companions, passages = None, settings.passages if self.retriever else 0
        if pretraining:
            passages = settings.companions
            companions = Companions([layout.document for layout in layouts], passages, settings.hidden_labels)
        examples = []
        for layout in layouts:
            tags, left_out = tags_from_ranges(gold_entities(layout, notices).items(), len(layout.words))
            for span, _ in left_out:
                where = f"{layout.document.place}: {layout.text_of(span)[:40]!r}"
                notices.add(
                    "overlap", "Entities not learnt: the tagger takes only the longest of an overlap", where
                )
            for window in self.windows(layout):
                first, seen = window.seen.start, tags[window.seen.start : window.seen.end]
                gold = frozenset(
                    (Span(first + a, first + b), label) for (a, b), label in ranges_from_tags(seen)
                )
                pieces = window.pieces + passages * self._passage_size
                examples.append(
                    Example(window, [self.classes[t] for t in seen], gold, unannotated, companions, pieces)
                )
        return examples

    def forward(self, examples: Sequence[Example]) -> Tensor:
        windows = [example.window for example in examples]
        if examples[0].companions:
            return self._loss(self._logits(windows, [self._companions(e) for e in examples]), examples)
        first = self._logits(windows, [[] for _ in windows])
        if self.retriever is None:
            return self._loss(first, examples)
        readings = []
        for example, logits in zip(examples, first, strict=True):
            found = self._guesses(example.window, self._choices(example.window, logits))
            unsure = [g for g in found if not self._is_sure(g) or (g.words, g.label) not in example.gold]
            readings.append(self._look_up(self.retriever, example.window, unsure))
        second = self._logits(windows, readings)
        return self._loss(second, examples) + self.settings.first_pass_weight * self._loss(first, examples)

    @torch.inference_mode()
    def predict(self, documents: Sequence[Document]) -> list[Document]:
        layouts = [Layout.of(document) for document in documents]
        windows = [list(self.windows(layout)) for layout in layouts]
        tagged: dict[int, _Tagged] = {}
        for group in within_budget([window for own in windows for window in own]):
            for window, logits in zip(group, self._logits(group, [[] for _ in group]), strict=True):
                tagged[id(window)] = self._reconsidered(window, self._choices(window, logits))
        return [
            replace(layout.document.unannotated(), entities=list(self._entities(layout, own, tagged)))
            for layout, own in zip(layouts, windows, strict=True)
        ]

    def _reconsidered(self, window: Window, first: list[Choice]) -> _Tagged:
        if self.retriever is None:
            return _Tagged(first)
        found = self._guesses(window, first)
        readings = self._look_up(
            self.retriever, window, [guess for guess in found if not self._is_sure(guess)]
        )
        if not readings:
            return _Tagged(first)
        second = self._choices(window, self._logits([window], [readings])[0])
        sure = frozenset(
            w for g in found if self.settings.keep_sure and self._is_sure(g) for w in range(*g.words)
        )
        both = zip(range(*window.seen), first, second, strict=True)
        return _Tagged([old if word in sure else new for word, old, new in both], sure, readings)

    def _entities(
        self, layout: Layout, windows: list[Window], tagged: dict[int, _Tagged]
    ) -> Iterator[Entity]:
        owners = [(window, tagged[id(window)]) for window in windows for _ in range(*window.core)]
        choices = [verdict.choices[word - window.seen.start] for word, (window, verdict) in enumerate(owners)]
        for words, label, confidence in entities(layout, choices):
            _, verdict = owners[words.start]
            looked_up = not verdict.sure.issuperset(range(*words))
            evidence = evidence_for(words, layout.text_of(words), verdict.readings) if looked_up else ()
            yield Entity(*layout.characters(words), label, score=round(confidence, 6), evidence=evidence)

    def _logits(self, windows: Sequence[Window], readings: Sequence[Sequence[Reading]]) -> Tensor:
        """[windows, words, tags]"""
        blocks = [[input_block(w), *(r.block for r in own)] for w, own in zip(windows, readings, strict=True)]
        edges = padded([window.edges for window in windows], 0, self.encoder.device)
        logits: Tensor = self.heads.classify(word_means(self.heads.reader(self.encoder, blocks), edges))
        return logits.float()

    def _loss(self, logits: Tensor, examples: Sequence[Example]) -> Tensor:
        total, words = logits.new_zeros(()), 0
        for example, own in zip(examples, logits, strict=True):
            core = slice(*(word - example.window.seen.start for word in example.window.core))
            total = total + summed_cross_entropy(own[core], example.targets[core], example.unannotated)
            words += core.stop - core.start
        return total / words

    def _choices(self, window: Window, logits: Tensor) -> list[Choice]:
        best = logits[: len(range(*window.seen))].detach().softmax(-1).max(-1)
        return [
            Choice(self.tags[tag], p)
            for p, tag in zip(best.values.tolist(), best.indices.tolist(), strict=True)
        ]

    def _guesses(self, window: Window, choices: list[Choice]) -> list[Guess]:
        walls = {window.layout.wall_after(word) for word in range(*window.seen)}
        return [
            guess for guess in guesses(choices, window.seen.start, walls) if guess.words.overlaps(window.core)
        ]

    def _is_sure(self, guess: Guess) -> bool:
        return guess.confidence >= self.settings.unsure_below

    def _look_up(self, retriever: Retriever, window: Window, unsure: list[Guess]) -> list[Reading]:
        names = [guess.words for guess in sorted(unsure, key=lambda guess: guess.confidence)]
        return self._read(retriever.retrieve(window, names, self.training))

    def _companions(self, example: Example) -> list[Reading]:
        names = [example.window.layout.text_of(words) for words, _ in sorted(example.gold)]
        rng = random.Random(int(torch.randint(2**31, ())))
        return self._read(example.companions.draw(example.window, names, rng) if example.companions else [])

    def _read(self, retrieved: list[Retrieved]) -> list[Reading]:
        return [read(item, self.windows.tokenizer, self._passage_size, self.classes) for item in retrieved]
