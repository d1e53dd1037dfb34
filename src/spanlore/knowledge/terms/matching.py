"""Where the names of term lists stand in a text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple
from unicodedata import category

from spanlore.core.document import Span
from spanlore.knowledge.terms.lists import Name, TermLists
from spanlore.text.abbreviations import Abbreviations
from spanlore.text.layout import Layout
from spanlore.text.spelling import SILENT, key_of, name_parts

Likeness = Literal["same", "short", "near"]
_SHORT = 4  # letters. Such a name is often also an ordinary word, or another thing's abbreviation


class Match(NamedTuple):
    """`near` is in another order of words, or a short name in another case."""

    words: Span
    name: Name
    likeness: Likeness


class Matched(NamedTuple):
    """A document's matches in order, overlapping ones too; and for each word, whether no listed name has it."""

    matches: list[Match]
    strange: list[bool]


def matched(layout: Layout, lists: TermLists, max_width: int) -> Matched:
    """An abbreviation that the text defines counts as its long form."""
    document = layout.document
    words = layout.spelled()
    parts = {word: [part for part in name_parts(word) if part not in SILENT] for word in set(words)}
    signed = (f"{part}{signs}" for own in parts.values() for part in own for signs in ("", "+", "++", "#"))
    known = {word.rstrip("+#") for word in lists.word_counts(signed)}
    strange = [not known.issuperset(parts[word]) for word in words]
    defined = {
        layout.words_of(use): layout.words_of(definition.long)
        for use, definition in Abbreviations(document.unannotated()).uses()
    }
    spans = defaultdict[str, list[Span]](list)
    for span, key in _candidates(layout, words, parts, strange, max_width):
        if span not in defined:
            spans[key].append(span)
    for span, long in defined.items():
        spans[key_of(name_parts(layout.text_of(long)))].append(span)
        strange[slice(*span)] = [any(strange[slice(*long)])] * (span.end - span.start)
    found = (
        (span, name, _likeness(layout.text_of(defined.get(span, span)), name.text))
        for name in lists.with_keys(spans)
        for span in spans[name.key]
    )
    return Matched(sorted(Match(span, name, likeness) for span, name, likeness in found if likeness), strange)


def _candidates(
    layout: Layout, words: list[str], parts: dict[str, list[str]], strange: list[bool], max_width: int
) -> Iterator[tuple[Span, str]]:
    """Spans without a strange word, with their keys."""
    for start in range(len(words)):
        held: list[str] = []
        for end in range(start, min(start + max_width, layout.wall_after(start))):
            if strange[end]:
                break
            held += parts[words[end]]
            if held and words[end] in "+#" and layout.words[end - 1].end == layout.words[end].start:
                held[-1] += words[end]
            if held:
                yield Span(start, end + 1), key_of(held)


def _likeness(text: str, name: str) -> Likeness | None:
    if any(ours not in ("", theirs) for ours, theirs in zip(_edges(text), _edges(name), strict=True)):
        return None
    if ". " in text and "." not in name:  # the end of one sentence and the start of the next
        return None
    if len(name) <= _SHORT:
        return "short" if text.removesuffix("s") == name.removesuffix("s") or name.islower() else "near"
    return "same" if name_parts(text) == name_parts(name) else "near"


def _edges(text: str) -> tuple[str, ...]:
    """What a key leaves out at either end, such as "the" or a full stop: a match may have it only if the name does."""
    words = text.casefold().replace("\u2019s", " 's").replace("'s", " 's").split() or [""]
    ends = (words[0], words[0][:1]), (words[-1], words[-1][-1:])
    return tuple(
        word if word in SILENT else "" if mark.isalnum() or category(mark or "a")[0] == "M" else mark
        for word, mark in ends
    )


def outermost(matches: Iterable[Match]) -> list[Match]:
    """Those that lie inside no longer one."""
    kept: list[Match] = []
    for match in sorted(matches, key=lambda match: (match.words.start, -match.words.end)):
        if not kept or match.words.end > kept[-1].words.end or match.words == kept[-1].words:
            kept.append(match)
    return kept
