"""Passages that say what a name is, found by title and by full-text search."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from spanlore.core.document import Document, Evidence, Span
from spanlore.knowledge.passages import Passage
from spanlore.knowledge.sources import Knowledge
from spanlore.text.mentions import (
    best_place,
    defines,
    is_in_longer_name,
    lead_in,
    predicate_of,
    rest_of_sentence,
)
from spanlore.text.names import same_name

_COPULAS = ("is", "was", "are")
_ALIKE_CHARACTERS = 60


class Statement(NamedTuple):
    """A short sentence about a name: `before`, the name, `after`. One that `defines` says what the name is."""

    before: str
    after: str
    defines: bool
    evidence: Evidence


class Definitions:
    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._store = knowledge, knowledge.store

    def statements(
        self, name: str, most: int, mentions: bool = True, apart_from: Document | None = None
    ) -> list[Statement]:
        """From the documents and terms about the name, or else from its most informative sentences.

        Without `mentions`, only a passage that opens by defining it will do, which is far quicker to find.
        No statement is taken from the text of `apart_from`.
        """
        about = (passage for passage in self._about(name) if not _repeats(passage, apart_from))
        statements = [
            Statement("", predicate_of(passage.text), True, Evidence(passage.source, passage.text))
            for passage in islice(about, most)
        ]
        if statements:
            return statements
        placed = self._mentions(name, openings_only=not mentions)
        for passage, place in islice((pair for pair in placed if not _repeats(pair[0], apart_from)), most):
            text, defining = passage.text, defines(passage.text, place)
            if (mentions or defining) and not is_in_longer_name(text, place):
                before = lead_in(text[: place.start])
                after = rest_of_sentence(text[place.end :])
                statements.append(Statement(before, after, defining, Evidence(passage.source, text)))
        return statements

    def labelled(self, name: str, apart_from: Document | None = None) -> list[tuple[str, Evidence]]:
        """The labels that people gave the name, each with where, but for those that it has in `apart_from`."""
        in_passages = [
            (entity.label, Evidence(passage.source, passage.text))
            for passage in self._store.with_phrase(name, labelled=True)
            if not _repeats(passage, apart_from)
            for entity in passage.entities or ()
            if same_name(entity.text, name)
        ]
        return in_passages + self._knowledge.labelled(name, apart_from)

    def _about(self, name: str) -> Iterator[Passage]:
        """The descriptions of terms that have the name, and the openings of documents that have it as their title."""
        terms = self._knowledge.terms
        for term in terms.named(name) if terms else ():
            if term.description:
                yield Passage(term.evidence.source, f"{name}: {term.description}")
        titled = self._store.titled(name)
        # "Queen" is not "queen", unless a file's name or a sentence's start explains the difference.
        alike = [
            passage
            for passage in titled
            if passage.title[:1].isupper() == name[:1].isupper() or name in passage.text
        ]
        yield from sorted(alike or titled, key=lambda passage: not passage.title.startswith(name))

    def _mentions(self, name: str, openings_only: bool) -> Iterator[tuple[Passage, Span]]:
        # A query gives only its newest matches, among which a common name's definition would be lost.
        found = self._store.opening_with(name)
        if not openings_only:
            found += self._store.opening_with(f"the {name}")
            for words in (*(f"{name} {verb}" for verb in _COPULAS), name):
                found += self._store.with_phrase(words, labelled=False)
        placed = {
            passage: best for passage in dict.fromkeys(found) if (best := best_place(name, passage.text))
        }
        for passage in sorted(placed, key=lambda passage: -placed[passage][0]):
            yield passage, placed[passage][1]


def _repeats(passage: Passage, document: Document | None) -> bool:
    """Whether one holds the other's beginning or end, however the two are spaced."""
    if document is None:
        return False
    first, second = ("".join(text.split()) for text in (passage.text, document.text))
    return any(
        one[:_ALIKE_CHARACTERS] in other or one[-_ALIKE_CHARACTERS:] in other
        for one, other in ((first, second), (second, first))
    )
