"""What a document says about the thing that each of its spans names."""

import re
from functools import cached_property
from typing import NamedTuple

from spanlore.core.document import Document, Entity, Span
from spanlore.core.links import best_link
from spanlore.formats.tables.quotes import Quotes
from spanlore.report.privacy import without_folders
from spanlore.text.abbreviations import Abbreviations
from spanlore.text.names import same_name

_CLOSING_BRACKET = re.compile(r"(?:\s*[)\]\uff09])?")


class Term(NamedTuple):
    """Unlike links, two are equal only if their lists and names are. What a link does not say is empty."""

    id: str = ""
    source: str = ""
    name: str = ""


class Name(NamedTuple):
    """`alias` is the span's wording, if a link or a definition gave it another name.

    A name that `is_local`, such as "she", means something else in every document.
    """

    label: str
    text: str
    term: Term | None = None
    alias: str | None = None
    is_local: bool = False


class _Definition(NamedTuple):
    long: Span
    whole: Span  # both forms, with the brackets
    short: Span


class Naming:
    """By a span's link, then by coreference, then by a defined abbreviation, and otherwise by its wording."""

    def __init__(self, document: Document, quotes: Quotes) -> None:
        self._text, self._sentence, self._entities = quotes.text, quotes.sentence, document.entities
        self._definitions = _definitions(document)
        self._main_mentions: dict[Span, Span] = {}
        for cluster in filter(None, document.clusters or ()):
            self._main_mentions |= dict.fromkeys(cluster, self._main_mention(sorted(cluster)))

    def is_as_worded(self, entity: Entity) -> bool:
        """Whether its label and wording alone name it, as they do most entities."""
        span = entity.start, entity.end
        return not (entity.links or span in self._definitions or span in self._main_mentions)

    def name(self, span: Span, label: str | None = None) -> Name:
        """Without `label`, as for a relation's argument, it is that of the first entity at the span."""
        name, main = self._without_coreference(span, label), self._main_mentions.get(span, span)
        if main == span or name.term:
            return name
        main_name = self._without_coreference(main)
        # A person and a country that are both called Jordan are two things, whatever a cluster says.
        is_namesake = name.label not in ("", main_name.label) and same_name(name.text, self._text(main))
        return name if is_namesake else main_name

    @cached_property
    def _labels(self) -> dict[Span, str]:
        return {entity.span: entity.label for entity in reversed(self._entities or ())}

    @cached_property
    def _terms(self) -> dict[tuple[Span, str], Term | None]:
        return {(entity.span, entity.label): _term_of(entity) for entity in self._entities or ()}

    def _without_coreference(self, span: Span, label: str | None = None) -> Name:
        label, wording = label or self._labels.get(span, ""), self._text(span)
        text, term = wording, self._terms.get((span, label))
        forms = self._definitions.get(span)
        # After "statistical analysis plan (SAP)", the company SAP is still the company.
        if forms and ((forms.long, label) in self._terms or (forms.whole, label) in self._terms):
            text = self._text(forms.long)
            term = term or next(filter(None, (self._terms.get((form, label)) for form in forms)), None)
        is_local = self._entities is not None and span not in self._labels
        return Name(label, text, term, wording if term or text != wording else None, is_local)

    def _main_mention(self, cluster: list[Span]) -> Span:
        """Its first mention with a link, or else its first entity that is more than a word like "it" or "approach"."""

        def rank(mention: Span) -> tuple[bool, bool, bool]:
            text, term = self._text(mention), self._without_coreference(mention).term
            opens_sentence = (
                text.istitle() and mention != cluster[0] and self._sentence(mention).startswith(text)
            )
            is_plain_word = text.isalpha() and (text.islower() or opens_sentence)
            return term is None, mention not in self._labels, is_plain_word

        return min(cluster, key=rank)


def _term_of(entity: Entity) -> Term | None:
    link = best_link(entity)
    return Term(link.id, without_folders(link.source or ""), link.name or "") if link else None


def _definitions(document: Document) -> dict[Span, _Definition]:
    """By each use of an abbreviation, and by each form in its definition."""
    definitions: dict[Span, _Definition] = {}
    for use, (short, long) in Abbreviations(document).uses():
        first, last = sorted((short, long))
        closing = _CLOSING_BRACKET.match(document.text, last.end)
        forms = _Definition(long, Span(first.start, closing.end() if closing else last.end), short)
        definitions |= dict.fromkeys((use, *forms), forms)
    return definitions
