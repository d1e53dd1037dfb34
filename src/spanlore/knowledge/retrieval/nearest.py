"""The paper's retrieval: the passages whose keys are nearest to a window and to its unsure names."""

from collections.abc import Sequence

from spanlore.core.document import Span
from spanlore.knowledge.consulted import Knowledge
from spanlore.knowledge.keys import KeyEncoder
from spanlore.knowledge.retrieval.retriever import Retrieved, other_than
from spanlore.knowledge.retrieval.search import Query, Searcher, nearest_first
from spanlore.knowledge.retrieval.settings import KeySearchSettings
from spanlore.text.windows import Window


class Nearest:
    def __init__(self, knowledge: Knowledge, keys: KeyEncoder, settings: KeySearchSettings) -> None:
        self._keys, self._settings = keys, settings
        dense = settings.search == "dense"
        kinds = [False] * settings.raw_knowledge + [True] * settings.labelled_knowledge
        self._searchers = [Searcher(knowledge.store, keys, dense, kinds)]
        if settings.labelled_knowledge:
            self._searchers.append(Searcher(knowledge.examples_store, keys, dense, [True]))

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
