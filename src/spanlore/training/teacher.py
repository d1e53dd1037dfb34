"""The text that a student learns from, and what its teacher makes of it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor

from spanlore.backends.network import Network, Reading, Vectors
from spanlore.core.batching import batched
from spanlore.core.document import Document, Span
from spanlore.core.progress import Progress
from spanlore.methods.span.prediction import SpanPredictor
from spanlore.model.model import Model
from spanlore.text.layout import Layout
from spanlore.text.windows import Block

TERMS_ALONE = {"unsure_below": 0.0}  # no name is unsure enough to be looked up
_AT_ONCE = 64
_AS_DRAWN = 0.15  # of the sentences, so that the student also meets text without names
_EMPTY_WORDS = 20  # added to each sentence's length, or headings would win
Shares = dict[Span, Vectors]


def rich_in_names(texts: Sequence[str], examples: Sequence[Layout], count: int) -> list[str]:
    """Mostly those whose words, or failing that words in their letter case, are annotated in the examples."""
    seen, annotated = Counter[str | bool](), Counter[str | bool]()
    for layout in examples:
        inside = {word for span in layout.document.spans() for word in range(*layout.words_of(span))}
        for at, word in enumerate(layout.spelled()):
            seen.update((word, word[:1].isupper()))
            annotated.update((word, word[:1].isupper()) if at in inside else ())
    by_case = [annotated[case] / max(1, seen[case]) for case in (False, True)]

    def richness(text: str) -> float:
        words = Layout.of(Document(text)).spelled()
        chances = ((annotated[word] + by_case[word[:1].isupper()]) / (seen[word] + 1) for word in words)
        return sum(chances) / (len(words) + _EMPTY_WORDS)

    drawn = int(_AS_DRAWN * count)
    return [*texts[:drawn], *sorted(texts[drawn:], key=richness, reverse=True)[: count - drawn]]


class KeptVectors:
    """Each input's vectors from an encoder, so that it reads none twice."""

    def __init__(self) -> None:
        self._kept: dict[tuple[int, ...], Tensor] = {}

    def note(self, block: Block, vectors: Vectors) -> None:
        self._kept[*block.ids, *block.types] = torch.tensor(vectors, dtype=torch.bfloat16)

    def of(self, blocks: Sequence[Block], network: Network) -> list[Tensor]:
        missing = [block for block in blocks if (*block.ids, *block.types) not in self._kept]
        for block, vectors in zip(missing, network.read([block] for block in missing), strict=True):
            self.note(block, vectors)
        return [self._kept[*block.ids, *block.types] for block in blocks]


class _Noting:
    """A network that passes its inputs' vectors on to `kept`."""

    def __init__(self, network: Network, kept: KeptVectors) -> None:
        self.tokenizer, self.positions = network.tokenizer, network.positions
        self.run, self.read_behind = network.run, network.read_behind
        self._network, self._kept = network, kept

    def read(self, examples: Iterable[Sequence[Block]]) -> Iterator[Vectors]:
        examples = list(examples)
        for (block, *passages), vectors in zip(examples, self._network.read(examples), strict=True):
            if not passages:
                self._kept.note(block, vectors)
            yield vectors

    def read_keeping(self, inputs: Iterable[Block]) -> Iterator[Reading]:
        for reading in self._network.read_keeping(inputs):
            self._kept.note(reading.block, reading.vectors)
            yield reading


def labelled_by(
    teacher: Model, texts: Sequence[str], kept: KeptVectors | None, show: bool
) -> list[tuple[Layout, Shares]]:
    """Each text with the teacher's annotations, and the probabilities of its plausible spans."""
    predictor, result = teacher.predictor, list[tuple[Layout, Shares]]()
    if isinstance(predictor, SpanPredictor):
        network = _Noting(predictor.network, kept) if kept else predictor.network
        changes = {} if teacher.provenance.knowledge_base else TERMS_ALONE
        settings = predictor.settings.model_copy(update=changes)
        predictor = SpanPredictor(network, settings, predictor.inventory, teacher.knowledge)
    with Progress("Labelling", total=-(-len(texts) // _AT_ONCE), show=show) as progress:
        for documents in batched(map(Document, texts), _AT_ONCE):
            if isinstance(predictor, SpanPredictor):
                found = predictor.findings(documents)
                result += [
                    (replace(item.layout, document=item.document()), item.plausible()) for item in found
                ]
            else:
                layouts = map(Layout.of, predictor.predict(documents))
                result += [(layout, _shares(layout, teacher.inventory.labels)) for layout in layouts]
            progress.advance()
    return result


def _shares(layout: Layout, labels: Sequence[str]) -> Shares:
    """A method without span probabilities gives one score; the rest of it goes to "none"."""
    shares = {}
    for entity in layout.document.entities or ():
        shares[layout.words_of(entity.span)] = row = np.zeros(1 + len(labels), np.float32)
        row[1 + labels.index(entity.label)] = score = max(0.5, entity.score or 0)
        row[0] = 1 - score
    return shares
