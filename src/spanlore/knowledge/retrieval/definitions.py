"""Passages that say what a name is, found by full-text search alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest

from spanlore.core.document import Span
from spanlore.knowledge.consulted import Knowledge
from spanlore.knowledge.passages import Passage
from spanlore.knowledge.retrieval.retriever import Retrieved, other_than
from spanlore.knowledge.retrieval.settings import LookupSettings
from spanlore.text.spelling import key_of, name_parts
from spanlore.text.windows import Window

_COPULAS = ("is", "was", "are")
# English, with the copulas of Chinese and Japanese. The other signs in `telling` hold in any language.
_DEFINING = re.compile(
    r"\s*(\([^()]*\)\s*)?(,? ?(is|was|are|were) (an?|the|one of)\b|, an?\b|refers to|是|とは|は)"
)
_OPENS_SENTENCE = re.compile(r"(^|[.!?。]\s+|\n)((The|An?) )?$")


class Definitions:
    def __init__(self, knowledge: Knowledge, settings: LookupSettings) -> None:
        self._knowledge, self._store, self._settings = knowledge, knowledge.store, settings
        self._labelled = [knowledge.store, knowledge.examples_store] if settings.labelled_knowledge else []

    def retrieve(self, window: Window, unsure: Sequence[Span], training: bool) -> list[Retrieved]:
        """Each name's best passage before any name's second. `unsure` holds word ranges, the least sure first."""
        count = self._settings.passages_for(window.pieces)
        allowed = other_than(window) if training else None
        names: dict[str, set[Span]] = {}
        for span in unsure:
            names.setdefault(window.layout.text_of(span), set()).add(span)
        rankings = (
            [
                Retrieved(p, [name], frozenset(spans))
                for p in islice(filter(allowed, self._about(name)), count)
            ]
            for name, spans in names.items()
        )
        chosen: dict[str, Retrieved] = {}
        for item in filter(None, chain(*zip_longest(*islice(filter(None, rankings), count)))):
            if earlier := chosen.get(item.passage.text):
                chosen[item.passage.text] = earlier._replace(names=earlier.names | item.names)
            elif len(chosen) < count:
                chosen[item.passage.text] = item
        return list(chosen.values())

    def _about(self, name: str) -> Iterator[Passage]:
        """Its terms' descriptions, one passage in which it is labelled, then raw ones by how much they tell."""
        terms = self._knowledge.terms
        for term in (
            dict.fromkeys(own.term for own in terms.with_keys([key_of(name_parts(name))])) if terms else ()
        ):
            if term.description:
                yield Passage(term.evidence.source, f"{name}: {term.description}")
        labelled = (passage for store in self._labelled for passage in store.with_phrase(name, labelled=True))
        yield from islice((p for p in labelled if any(e.text == name for e in p.entities or ())), 1)
        if self._settings.raw_knowledge:
            # A query gives only its newest matches, among which a common name's definition would be lost.
            found = chain(
                *(self._store.opening_with(opening) for opening in (name, f"the {name}")),
                *(self._store.with_phrase(f"{name} {verb}", labelled=False) for verb in _COPULAS),
                self._store.with_phrase(name, labelled=False),
            )
            pattern = name_pattern(name)
            holding = (passage for passage in dict.fromkeys(found) if pattern.search(passage.text))
            yield from sorted(holding, key=lambda passage: -telling(passage.text, name, pattern))


def name_pattern(name: str) -> re.Pattern[str]:
    """The name in any case and spacing: tokens and typed text space punctuation differently."""
    return re.compile(r"\s*".join(map(re.escape, re.findall(r"\w+|\S", name))), re.IGNORECASE)


def telling(text: str, name: str, pattern: re.Pattern[str]) -> float:
    """How much the name's best place in a text says about what it is."""

    def worth(match: re.Match[str]) -> float:
        before, after = text[: match.start()], text[match.end() :]
        opens = bool(_OPENS_SENTENCE.search(before[-12:] if len(before) < 12 else f"_{before[-11:]}"))
        neighbours = (
            "" if opens else before.rpartition(" ")[0].rpartition(" ")[2],
            after[1:2] * (after[:1] == " "),
        )
        in_longer_name = any(word[:1].isupper() and word[-1].isalpha() for word in neighbours)
        same_case = match[0].split() == name.split()
        return (
            2 * bool(_DEFINING.match(after))
            + opens
            + same_case
            - 2 * in_longer_name
            + min(len(after), 80) / 80
        )

    return max(map(worth, pattern.finditer(text)), default=0.0)
