"""All that a model may look names up in."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from spanlore.core.document import Document, Evidence
from spanlore.knowledge.example_summary import ExampleSummary
from spanlore.knowledge.keys import KeyEncoder
from spanlore.knowledge.meanings import SentenceEncoder
from spanlore.knowledge.store import Store
from spanlore.knowledge.terms.linking import Linker
from spanlore.knowledge.terms.lists import TermLists, state_of
from spanlore.knowledge.terms.trust import Trust
from spanlore.text.names import strict_key

EXAMPLES_SOURCE = "training examples"


@dataclass
class Knowledge:
    """A knowledge base, with a model's examples and the frozen encoders by which it searches.

    `stored_summary` stands in for the examples in all but `examples_store`.
    """

    store: Store
    examples: Sequence[Document] = ()
    keys: KeyEncoder | None = None
    sentences: SentenceEncoder | None = None
    stored_summary: ExampleSummary | None = None
    _terms: TermLists | None = None
    _linker: Linker | None = None
    _trust: dict[tuple[str, ...], Trust] = field(default_factory=dict)

    @property
    def terms(self) -> TermLists | None:
        """As they are now: another object after a change, and `None` if there are none."""
        if self._terms is None or self._terms.state != state_of(self.store):
            self._terms, self._linker, self._trust = TermLists(self.store), None, {}
        return self._terms if self._terms.state else None

    @property
    def has_passages(self) -> bool:
        """Or may get some: only a base of terms without descriptions has nothing to read."""
        terms = self.terms
        return terms is None or terms.are_described or bool(self.store.rows("SELECT 1 FROM passages LIMIT 1"))

    @property
    def summary(self) -> ExampleSummary:
        """The one to store, with what was counted on the examples and the term lists together."""
        if self.linker is None:
            return self._summary
        return self._summary.model_copy(update={"link_trials": self.linker.example_trials})

    @property
    def linker(self) -> Linker | None:
        if (terms := self.terms) and self._linker is None:
            self._linker = Linker(terms, self._summary, self.examples, self.sentences)
        return self._linker

    def trust(self, labels: Sequence[str]) -> Trust | None:
        """In the term lists as they are now, for a model with these labels."""
        if (terms := self.terms) and tuple(labels) not in self._trust:
            self._trust[tuple(labels)] = Trust.of(terms, self._summary, labels)
        return self._trust.get(tuple(labels))

    def labelled(self, name: str, apart_from: Document | None = None) -> list[tuple[str, Evidence]]:
        """The label of each example's entity that has this name, but for one example's. The evidence quotes none."""
        entities = (apart_from and apart_from.entities) or ()
        left_out = Counter(e.label for e in entities if strict_key(e.text) == strict_key(name))
        return [
            (label, Evidence(EXAMPLES_SOURCE, f"{name}: labelled {label}"))
            for label, count in self._summary.labels_of(name).items()
            for _ in range(count - left_out[label])
        ]

    @cached_property
    def examples_store(self) -> Store:
        return Store.in_memory(self.examples, EXAMPLES_SOURCE)

    @cached_property
    def _summary(self) -> ExampleSummary:
        return self.stored_summary or ExampleSummary.of(self.examples)
