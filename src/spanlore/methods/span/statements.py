"""What a knowledge base says of a name, as the short statements that a prompt reads."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from spanlore.core.document import Document, Evidence
from spanlore.core.labels import LabelMeaning, label_text
from spanlore.knowledge.definitions import Definitions, Statement
from spanlore.knowledge.sources import Knowledge
from spanlore.text.subwords import SubwordTokenizer

_DEFINITIONS = 2  # a name may have namesakes
_SUBWORDS_BEFORE, _SUBWORDS_AFTER = 8, 14  # what a thing is comes early


class Said(NamedTuple):
    """A statement's subwords on either side of its name."""

    before: Sequence[int]
    after: Sequence[int]
    evidence: Evidence


class Statements:
    def __init__(
        self, knowledge: Knowledge, tokenizer: SubwordTokenizer, meanings: Mapping[str, LabelMeaning]
    ) -> None:
        self._knowledge, self._tokenizer, self._meanings = knowledge, tokenizer, meanings
        self._definitions = Definitions(knowledge)

    def about(self, name: str, mentions: bool, apart_from: Document | None = None) -> tuple[Said, ...]:
        """Its definitions, or with `mentions` at least a sentence that uses it; and then its known label.

        In training, nothing comes from the example itself, which is `apart_from`.
        """
        passages = self._definitions.statements(name, _DEFINITIONS, mentions, apart_from)
        if passages and not passages[0].defines:
            del passages[1:]
        statements = [*passages, *islice(self._labels(name, apart_from), 1)]
        return tuple(
            Said(self._ids(before)[-_SUBWORDS_BEFORE:], self._ids(after)[:_SUBWORDS_AFTER], evidence)
            for before, after, _, evidence in statements
        )

    def _labels(self, name: str, apart_from: Document | None) -> Iterator[Statement]:
        """Those that people gave it, the commonest first, and then those of the term lists."""
        given, terms = self._definitions.labelled(name, apart_from), self._knowledge.terms
        uses = Counter(label for label, _ in given)
        listed = [(term.label, term.evidence) for term in terms.named(name) if term.label] if terms else []
        for label, evidence in [*sorted(given, key=lambda use: -uses[use[0]]), *listed]:
            yield Statement("", f" is a {label_text(label, self._meanings)[0]}", True, evidence)

    def _ids(self, text: str) -> list[int]:
        return [subword for word in text.split() for subword in self._tokenizer.of_word(word)]
