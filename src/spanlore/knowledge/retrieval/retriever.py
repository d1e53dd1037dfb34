"""What a window should read, given the spans in it that a model is unsure of."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from spanlore.core.document import Document, Span
from spanlore.knowledge.passages import Passage
from spanlore.knowledge.retrieval.keys import KeyEncoder
from spanlore.knowledge.retrieval.search import Allowed, Query, Searcher, nearest_first
from spanlore.knowledge.retrieval.settings import KeySearchSettings
from spanlore.knowledge.store import Store
from spanlore.knowledge.tokens import terms
from spanlore.text.windows import Window

EXAMPLES_SOURCE = "training examples"
_SHARED_RUN = 8


class Retrieved(NamedTuple):
    passage: Passage
    phrases: Sequence[str] = ()  # what it was found by, the most telling first
    names: frozenset[Span] = frozenset()  # the unsure word ranges that asked for it


class Retriever:
    def __init__(
        self, store: Store, examples: Sequence[Document], keys: KeyEncoder, settings: KeySearchSettings
    ) -> None:
        self.store, self._keys, self._settings = store, keys, settings
        dense = settings.search == "dense"
        kinds = [False] * settings.raw_knowledge + [True] * settings.labelled_knowledge
        self._searchers = [Searcher(store, keys, dense, kinds)]
        if settings.labelled_knowledge:
            self._searchers.append(Searcher(Store.in_memory(examples, EXAMPLES_SOURCE), keys, dense, [True]))

    def retrieve(self, window: Window, unsure: Sequence[Span], training: bool) -> list[Retrieved]:
        """The nearest passages, nearest first. `unsure` holds word ranges, the least sure first."""
        settings, layout = self._settings, window.layout
        names = unsure[: settings.passages] if settings.entity_queries else []
        if not names and not settings.sentence_query:
            return []
        (text,) = self._keys.embed([layout.text_of(window.seen)])
        offset = layout.words[window.seen.start].start
        asked = {
            name: Query.for_name(
                text, text.layout.words_of(Span(*(at - offset for at in layout.characters(name))))
            )
            for name in names
        }
        queries = [*asked.values(), *([Query.for_sentence(text)] if settings.sentence_query else [])]
        shortlist = settings.shortlist or max(4, settings.passages // 2 + 1)
        allowed = other_than(window) if training else lambda _: True
        hits = [
            hit for s in self._searchers for hit in s.search(queries, settings.passages, shortlist, allowed)
        ]

        answers = {(id(hit.query), hit.passage.text) for hit in hits}
        return [
            Retrieved(
                hit.passage,
                hit.query.phrases,
                frozenset(name for name, query in asked.items() if (id(query), hit.passage.text) in answers),
            )
            for hit in nearest_first(hits)[: settings.passages_for(window.pieces)]
        ]


def other_than(window: Window) -> Allowed:
    """Refuses a passage that holds one of the window's sentences, or eight of its words in a row.

    It goes by text, not by source: the same sentence may be in a knowledge base, spaced in another way.
    """
    layout, seen = window.layout, window.seen
    own: set[tuple[str, ...]] = set()
    for number in range(layout.sentence_at(seen.start), layout.sentence_at(seen.end - 1) + 1):
        start = max(layout.sentences[number], seen.start - 4 * _SHARED_RUN)
        end = min(layout.sentences[number + 1], seen.end + 4 * _SHARED_RUN)
        if words := terms(layout.text_of(Span(start, end))):
            own.update(_runs(words, min(_SHARED_RUN, len(words))))
    lengths, own_text = set(map(len, own)), layout.text_of(seen)

    def allowed(passage: Passage) -> bool:
        words = terms(passage.text)
        return passage.text not in own_text and all(
            own.isdisjoint(_runs(words, length)) for length in lengths
        )

    return allowed


def _runs(words: list[str], length: int) -> Iterator[tuple[str, ...]]:
    return (tuple(words[start : start + length]) for start in range(len(words) - length + 1))
