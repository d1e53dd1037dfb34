"""Entities get links, which the product stands behind, or else candidates, which are guesses."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from itertools import chain, takewhile
from random import Random

from spanlore.core.annotations import Field, Record
from spanlore.core.document import Document, Entity, Link, Span
from spanlore.core.labels import same_label
from spanlore.knowledge.cache import KeyCache
from spanlore.knowledge.example_summary import ExampleSummary, link_counts
from spanlore.knowledge.meanings import SentenceEncoder
from spanlore.knowledge.terms.lists import Term, TermLists
from spanlore.knowledge.terms.proposing import Mention, Proposal, Proposer
from spanlore.knowledge.terms.reliability import Trials, link_score
from spanlore.text.abbreviations import Abbreviations
from spanlore.text.layout import Layout

_AS_LISTED = ("linked by people", "same", "inflected")
_MOST_CANDIDATES = 3
_BELOW_LINKS = 0.89
_CONTEXT_WORDS = 25
_NAMES_TRIED = 600
_RULES_VERSION = 1  # raise it when a way of matching changes, to have cached trials counted again
_MAJORITY = 2  # how many times as often people chose a name's term as its next
# A document's mentions, with the links that people gave.
Labelled = Sequence[tuple[Mention, Sequence[Link] | None]]


class Linker:
    """It learns from the links that people gave, in the examples or their summary and in the knowledge base."""

    def __init__(
        self,
        lists: TermLists,
        summary: ExampleSummary,
        examples: Sequence[Document],
        encoder: SentenceEncoder | None,
    ) -> None:
        self._lists, self._summary, self._examples, self._encoder = lists, summary, examples, encoder
        self._proposer, self._linked_names = Proposer(lists, encoder), lists.linked_names()
        self._in_base = ExampleSummary(links=link_counts(self._linked_names))

    def linked(self, document: Document, labels: Collection[str]) -> list[Entity]:
        """Links that it has already stay. `labels` are the model's, which tell a wrong label from an unknown one."""
        proposals = self._proposals(self._mentions(document, labels), from_people=True)
        return [
            self._with_terms(entity, proposal) if entity.links is None else entity
            for entity, proposal in zip(document.entities or (), proposals, strict=True)
        ]

    def linked_records(self, document: Document) -> list[Record]:
        """A field takes the links of an entity at its span. Any other but a value is linked by its spelling."""
        of_entities = {entity.span: entity.links for entity in document.entities or () if entity.links}
        spans = {entity.span for entity in document.entities or ()}
        abbreviations, listed = Abbreviations(document), frozenset(self._lists.labels)

        def links_of(field: Field) -> tuple[Link, ...] | None:
            if field.span in spans:
                return of_entities.get(field.span, ())
            if field.value is not None:
                return None
            same = {label for label in listed if same_label(label, field.role)}
            labels = listed & {*same, ""} if same else listed
            mention = Mention(abbreviations.spelled_out(field.span), field.text, labels)
            return self._links(self._as_people_linked(mention) or self._proposer.by_spelling(mention))

        return [
            replace(
                record,
                fields=tuple(replace(f, links=links_of(f)) if f.links is None else f for f in record.fields),
            )
            for record in document.records or ()
        ]

    @cached_property
    def example_trials(self) -> Trials:
        """Counted on the examples if they are at hand, and else as their summary has them."""
        linked = [
            example for example in self._examples if any(entity.links for entity in example.entities or ())
        ]
        if not linked:
            return self._summary.link_trials
        labels = {label for counts in self._summary.labels.values() for label in counts}
        return self._tried(
            list(zip(self._mentions(example, labels), (e.links for e in example.entities or ()), strict=True))
            for example in Random(0).sample(linked, len(linked))
        )

    @cached_property
    def _trials(self) -> Trials:
        links, labels = defaultdict[str, list[Link]](list), frozenset(self._lists.labels)
        for name, link in self._linked_names:
            links[name] += [link] if link.id else []
        names = Random(0).sample(sorted(links), len(links))
        in_base = self._tried([(Mention(name, name, labels), links[name])] for name in names)
        trials = dict(self.example_trials)
        for way, (right, tried) in in_base.items():
            earlier_right, earlier_tried = trials.get(way, (0, 0))
            trials[way] = earlier_right + right, earlier_tried + tried
        return trials

    def _tried(self, documents: Iterable[Labelled]) -> Trials:
        """How each way of matching does on names that people linked, as if it had not seen their links.

        That takes seconds, so the counts are cached under all that they depend on.
        """
        tried, names = list[Labelled](), set[str]()
        for labelled in takewhile(lambda _: len(names) < _NAMES_TRIED, documents):
            tried.append(labelled)
            names.update(mention.name for mention, _ in labelled)
        if all(self._proposer.by_spelling(mention).way in _AS_LISTED for mention, _ in chain(*tried)):
            return self._counted(tried)  # which is quick, and opens no encoder
        given = [
            [
                (m.name, m.written, sorted(m.labels), self._lists.are_described and m.sentence(), links)
                for m, links in labelled
            ]
            for labelled in tried
        ]
        maker = ascii(
            ("trials", _RULES_VERSION, self._lists.digests, self._encoder and self._encoder.fingerprint)
        )
        (stored,) = KeyCache().fetch(
            maker, [ascii(given)], lambda _: [json.dumps(self._counted(tried)).encode()]
        )
        return {way: (right, count) for way, (right, count) in json.loads(stored).items()}

    def _counted(self, documents: Iterable[Labelled]) -> Trials:
        """A name counts once."""
        outcomes: dict[str, tuple[str | None, bool]] = {}
        for labelled in documents:
            proposals = self._proposals([mention for mention, _ in labelled], from_people=False)
            for (mention, links), proposal in zip(labelled, proposals, strict=True):
                if links is not None and (is_right := self._is_right(proposal, links)) is not None:
                    outcomes.setdefault(mention.name, (proposal.way, is_right))
        counts = Counter(outcomes.values())
        ways = sorted({way for way, _ in counts if way})
        return {way: (counts[way, True], counts[way, True] + counts[way, False]) for way in ways}

    def _is_right(self, proposal: Proposal, links: Sequence[Link]) -> bool | None:
        """`None` where people's links cannot tell: they are to another list, or the name was listed since."""
        if not links:
            return None if proposal.way in _AS_LISTED else False
        right = self._lists.with_links(links)
        if {term.source for term in right}.isdisjoint(term.source for term in proposal.terms):
            return None
        return any(term in right for term in proposal.terms)

    def _proposals(self, mentions: Sequence[Mention], from_people: bool) -> Iterator[Proposal]:
        spelt = [
            (from_people and self._as_people_linked(mention)) or self._proposer.by_spelling(mention)
            for mention in mentions
        ]
        named = {term for found in spelt if found.way in _AS_LISTED for term in found.terms}
        for mention, found in zip(mentions, spelt, strict=True):
            if not mention.labels or (found.ranked and found.way != "slip"):
                yield found
                continue
            near = self._proposer.by_meaning(mention, named)
            # What looks like a slip may be a spelling that the list's synonyms bear out.
            yield near if not found.ranked or near.way == "reworded" else found

    def _as_people_linked(self, mention: Mention) -> Proposal | None:
        uses = Counter[Term]()
        for summary in (self._summary, self._in_base):
            for code, source, count in summary.links_of(mention.name):
                terms = self._lists.with_links([Link(code, source=source)])
                uses.update({term: count for term in terms if term.label in mention.labels})
        if not uses:
            return None
        (_, most), *others = ranked = uses.most_common()
        is_clear = all(most >= _MAJORITY * count for _, count in others)
        spelt = self._proposer.by_spelling(mention) if not is_clear else Proposal()
        if spelt.way and set(spelt.terms) <= set(uses):
            return spelt
        return Proposal(
            [(term, count / uses.total()) for term, count in ranked], "linked by people" if is_clear else None
        )

    def _links(self, proposal: Proposal) -> tuple[Link, ...]:
        score = proposal.way and link_score(proposal.way, self._trials)
        return tuple(term.link(score) for term in proposal.terms) if score else ()

    def _with_terms(self, entity: Entity, proposal: Proposal) -> Entity:
        if links := self._links(proposal):
            evidence = tuple(dict.fromkeys([*entity.evidence, proposal.terms[0].evidence]))
            return replace(entity, links=links, candidates=(), evidence=evidence)
        guesses = proposal.ranked[:_MOST_CANDIDATES]
        candidates = tuple(term.link(_BELOW_LINKS * min(1, near)) for term, near in guesses)
        return replace(entity, links=(), candidates=candidates)

    def _mentions(self, document: Document, labels: Collection[str]) -> list[Mention]:
        entities, listed = document.entities or (), self._lists.labels
        abbreviations, layout = Abbreviations(document), cache(partial(Layout.of, document))
        known = {*labels, *(entity.label for entity in entities)}
        # Terms of a label that is used here too belong to that label. Others could be of any.
        foreign = {theirs for theirs in listed if not any(same_label(theirs, ours) for ours in known)}

        @cache
        def term_labels(label: str) -> frozenset[str]:
            same = {theirs for theirs in listed if same_label(theirs, label)}
            return frozenset(same | (listed & {""}) if same else foreign)

        def sentence(span: Span) -> str:
            words = layout().words_of(span)
            number = layout().sentence_at(min(words.start, len(layout().words) - 1))
            start, end = layout().sentences[number : number + 2]
            return layout().text_of(
                Span(max(start, words.start - _CONTEXT_WORDS), min(end, words.end + _CONTEXT_WORDS))
            )

        return [
            Mention(
                abbreviations.spelled_out(e.span), e.text, term_labels(e.label), partial(sentence, e.span)
            )
            for e in entities
        ]
