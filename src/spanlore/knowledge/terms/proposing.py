"""Which terms a name may stand for, from the lists alone, and by which way of matching."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from spanlore.knowledge.meanings import SentenceEncoder
from spanlore.knowledge.terms.lists import Name, Term, TermLists
from spanlore.knowledge.terms.nearest import NearestNames
from spanlore.knowledge.terms.rewording import Rewordings
from spanlore.knowledge.terms.spelled import misspelt_keys, respaced_keys
from spanlore.text.spelling import (
    american,
    differ_in_figures,
    differ_in_order,
    differ_in_spacing_alone,
    search_key,
    search_parts,
)

_LONGEST = 300  # characters of a name worth linking
_NAMES_REMEMBERED = 20_000
_MOST_NAMESAKES_READ = 100
_CLEAR_LEAD = 0.08  # in similarity, over the next term
_LEAST_SUPPORT, _LEAST_SUPPORT_IN_DOCUMENT = 0.4, 0.2  # of a rewording


class Mention(NamedTuple):
    """`name` has abbreviations spelt out. `labels` are those that its term may have."""

    name: str
    written: str
    labels: frozenset[str]
    sentence: Callable[[], str] = str


class Proposal(NamedTuple):
    """`ranked` holds terms with their similarity. `way` says how the first `chosen` of them were matched.

    With no way, they are guesses that no count of the user's links can make more.
    """

    ranked: Sequence[tuple[Term, float]] = ()
    way: str | None = None
    chosen: int = 1

    @property
    def terms(self) -> list[Term]:
        return [term for term, _ in self.ranked[: self.chosen]]


class Proposer:
    def __init__(self, lists: TermLists, encoder: SentenceEncoder | None) -> None:
        self._lists, self._encoder, self._rewordings = lists, encoder, Rewordings(lists)
        self._nearest = lru_cache(_NAMES_REMEMBERED)(NearestNames(lists, encoder))
        self._spelt = lru_cache(_NAMES_REMEMBERED)(self._spelt_like)

    def by_spelling(self, mention: Mention) -> Proposal:
        way, names = self._spelt(mention.name, mention.labels)
        terms = _distinct(name.term for name in names)
        if way not in ("same", "inflected") or len(terms) == 1:
            return Proposal([(term, 1 / len(terms)) for term in terms], way if len(terms) == 1 else None)
        by_main_name = _distinct(name.term for name in names if name.text == name.term.name)
        ranked, leads = self._by_description(_distinct([*by_main_name, *terms]), mention)
        scored = [(term, 1 / len(terms)) for term in ranked]
        if leads:
            return Proposal(scored, "namesake by description")
        if len({term.source for term in terms}) == len(terms):  # each list has an id for it
            return Proposal(scored, way, len(terms))
        return Proposal(scored, "namesake by main name" if by_main_name == ranked[:1] else None)

    def by_meaning(self, mention: Mention, in_document: Collection[Term]) -> Proposal:
        """`in_document` are the terms that the mention's document names as they are listed."""
        nearest = self._nearest(mention.name, mention.labels) if _is_linkable(mention.name) else []
        similarity: dict[Term, float] = {}
        for name, score in nearest:
            similarity.setdefault(name.term, score)
        if not (ranked := list(similarity.items())):
            return Proposal()
        term, score = ranked[0]
        comparable = [
            set(name.key.split())
            for name, _ in nearest
            if name.term == term and _is_comparable(mention.name, name)
        ]
        if not comparable:
            return Proposal(ranked)
        words, is_named = set(search_parts(mention.name)), term in in_document
        least = _LEAST_SUPPORT_IN_DOCUMENT if is_named else _LEAST_SUPPORT
        if any(self._rewordings.bear_out(words, listed, least) for listed in comparable):
            return Proposal(ranked, "reworded")
        if is_named and any(words < listed for listed in comparable):
            return Proposal(ranked, "short form")
        if self._is_abbreviation_of(term, mention) and any(
            words < listed or words > listed for listed in comparable
        ):
            return Proposal(ranked, "long form")
        if len(ranked) > 1 and score - ranked[1][1] < _CLEAR_LEAD:
            return Proposal(ranked, "nearest")
        return Proposal(ranked, "near a term of the document" if is_named else "clearly nearest")

    def _is_abbreviation_of(self, term: Term, mention: Mention) -> bool:
        way, names = self._spelt(mention.written, mention.labels)
        return way == "same" and any(name.term == term for name in names)

    def _spelt_like(self, text: str, labels: frozenset[str]) -> tuple[str | None, list[Name]]:
        """The listed names that are closest to it in spelling, and in which way."""

        def with_keys(keys: Iterable[str], fits: Callable[[Name], bool] = bool) -> list[Name]:
            return [name for name in self._lists.with_keys(keys) if name.term.label in labels and fits(name)]

        if not _is_linkable(text):
            return None, []
        if found := with_keys([search_key(text)]):
            for likeness in ("same", "inflected"):
                if alike := [name for name in found if name.likeness_of(text) == likeness]:
                    return likeness, alike
            return None, found
        parts = search_parts(text)
        if found := with_keys(respaced_keys(parts), lambda name: differ_in_spacing_alone(text, name.text)):
            return "spacing", found
        respelt = american(text)
        if found := with_keys([search_key(respelt)], lambda name: name.likeness_of(respelt) != "near"):
            return "British spelling", found
        return "slip", with_keys(misspelt_keys(parts, self._lists), lambda name: _is_comparable(text, name))

    def _by_description(self, terms: list[Term], mention: Mention) -> tuple[list[Term], bool]:
        """Namesakes by how well they fit the mention's sentence, and whether the first clearly does best."""
        are_described = len(terms) <= _MOST_NAMESAKES_READ and all(term.description for term in terms)
        if self._encoder is None or not are_described or not (sentence := mention.sentence()):
            return terms, False
        fits = self._encoder.cached([term.evidence.text for term in terms]) @ self._encoder([sentence])[0]
        order = (-fits).argsort(kind="stable")
        return [terms[at] for at in order], bool(fits[order[0]] - fits[order[1]] >= _CLEAR_LEAD)


def _is_comparable(text: str, name: Name) -> bool:
    """Names that differ in a number, a sign, a unit or the order of their words are never linked."""
    return not (differ_in_figures(text, name.text) or differ_in_order(text, name.text))


def _is_linkable(name: str) -> bool:
    return len(name) <= _LONGEST and any(map(str.isalnum, name))


def _distinct(terms: Iterable[Term]) -> list[Term]:
    """A list may have one id under several labels."""
    return list({(term.source, term.id): term for term in terms}.values())
