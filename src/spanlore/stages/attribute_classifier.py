"""An attribute that was learnt: a linear model over the words around an entity, a relation or an anchor."""

import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pydantic import BaseModel

from spanlore.core.document import Document, Entity, Record, Relation, Span
from spanlore.text.sentences import Sentences
from spanlore.text.words import split_words

BUCKETS = 1 << 18
_REACH = 300  # characters either side
_WINDOWS, _PAIRS = (2, 4, 8, 16), 8  # words either side
_AFFIX = 4
Markable = Entity | Relation | Record


class AttributeClassifier(BaseModel):
    """It holds no text: `weights` are by a feature's hash. `examples` counts the annotations that it learnt from."""

    layer: str
    name: str
    examples: int
    bias: float
    cue_weight: float
    weights: dict[int, float]

    def says(self, features: Sequence[int], is_cued: bool) -> bool:
        return self.bias + is_cued * self.cue_weight + sum(self.weights.get(at, 0) for at in features) > 0


class Contexts:
    """The features of a document's annotations. Stored weights depend on them, so a change needs a migration."""

    def __init__(self, document: Document) -> None:
        self._text, self._sentences = document.text, Sentences(document)
        self._words = split_words(document.text)
        self._edges = sorted({0, len(document.text), *(at for e in document.entities or () for at in e.span)})

    def sentence(self, item: Markable) -> str:
        return self._text[slice(*self._sentences.around(spans_of(item)[0], _REACH))]

    def features(self, item: Markable) -> list[int]:
        named = [f"label {item.label}"]
        for role, span in enumerate([item.anchor] if isinstance(item, Record) else spans_of(item)):
            words = self._spelled(span.start, min(span.end, span.start + _REACH))
            inside = {part for word in words for part in (*_parts(word), f"{word[:2]}-")}
            # The annotation's words count twice: "unchanged" denies itself.
            named += (f"{role} {name}" for name in (*inside, *inside, *set(self._around(span))))
        return sorted(zlib.crc32(name.encode(errors="replace")) % BUCKETS for name in named)

    def _around(self, span: Span) -> Iterator[str]:
        start, end = self._sentences.around(span, _REACH)
        before = self._edges[max(0, bisect_left(self._edges, span.start) - 1)]
        after = self._edges[min(len(self._edges) - 1, bisect_right(self._edges, span.end))]
        for side, words, to_neighbour in (
            ("<", self._spelled(start, span.start)[::-1], self._spelled(max(start, before), span.start)),
            (">", self._spelled(span.end, end), self._spelled(span.end, min(end, after))),
        ):
            windows = {f"{side}{size}": [*words, ""][:size] for size in _WINDOWS} | {side: to_neighbour}
            yield from (
                f"{name} {part}" for name, near in windows.items() for w in near for part in _parts(w)
            )
            yield from (f"{side} {first} {second}" for first, second in pairwise(words[: _PAIRS + 1]))

    def _spelled(self, start: int, end: int) -> list[str]:
        words = self._words[bisect_left(self._words, (start, 0)) : bisect_left(self._words, (end, 0))]
        return [self._text[start:end].lower() for start, end in words]


def spans_of(item: Markable) -> tuple[Span, ...]:
    if isinstance(item, Record):
        return item.spans
    return (item.span,) if isinstance(item, Entity) else (item.head, item.tail)


def _parts(word: str) -> tuple[str, ...]:
    """Many languages deny by a prefix or an ending."""
    return (word, f"{word[:_AFFIX]}-", f"-{word[-_AFFIX:]}") if len(word) > _AFFIX else (word,)
