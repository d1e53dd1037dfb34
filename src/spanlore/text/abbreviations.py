"""Abbreviations that a text defines, as in "acute renal failure (ARF)", after Schwartz and Hearst (2003)."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import regex

from spanlore.core.document import Document, Span

_BRACKETED = regex.compile(r"[(\[\uff08]\s*([^()\[\]\uff08\uff09;,]{2,120}?)\s*[;,)\]\uff09]")
_SHORT = regex.compile(
    r"(?=.*\p{Lu})(?!\p{Lu}\p{Ll}{3})[\p{L}\p{N}][\w&./+-]{0,9}(?: \w{1,3})?(?<=[\w.+]{2}|\W\w)"
)
_CLAUSE = regex.compile(r"(?r)(?:[^.;:()\[\]]|\.(?=\S))*$")
_WORD = regex.compile(r"\S+")
_TOKEN = regex.compile(r"\w+")
_LOOK_BACK = 200


class Definition(NamedTuple):
    short: Span
    long: Span


class Abbreviations:
    """The document's entities help where letters alone fail, as in "myotonic dystrophy (DM)"."""

    def __init__(self, document: Document) -> None:
        self._text = document.text
        self._defined: dict[str, list[Definition]] = {}
        for definition in _definitions(document):
            self._defined.setdefault(self._text[slice(*definition.short)], []).append(definition)
        self._by_opening: dict[str, list[str]] = {}
        for short in sorted(self._defined, key=len, reverse=True):
            self._by_opening.setdefault(_TOKEN.findall(short)[0], []).append(short)

    def uses(self, within: Span | None = None) -> Iterator[tuple[Span, Definition]]:
        """Each place of a defined abbreviation or its plural, with the latest definition, or else the first."""
        text = self._text
        start, end = within or (0, len(text))
        for token in _TOKEN.finditer(text, start, end) if self._defined else ():
            at = token.start()
            shorts = self._by_opening.get(token[0]) or self._by_opening.get(token[0].removesuffix("s"), [])
            for short in shorts if at >= start else ():
                stop = at + len(short) + text.startswith("s", at + len(short))
                if text.startswith(short, at) and stop <= end and not text[stop : stop + 1].isalnum():
                    definitions = self._defined[short]
                    earlier = bisect_right(definitions, at, key=lambda definition: definition.short.start)
                    yield Span(at, stop), definitions[max(0, earlier - 1)]
                    start = stop
                    break

    def spelled_out(self, span: Span) -> str:
        """The text of a span, with long forms in place of abbreviations."""
        parts, at = [], span.start
        for use, (_, long) in self.uses(span):
            parts.append(self._text[at : use.start])
            if not span.contains(long):  # "acute renal failure (ARF)" says it already
                parts.append(self._text[slice(*long)])
            at = use.end
        return "".join([*parts, self._text[at : span.end]])


def _definitions(document: Document) -> Iterator[Definition]:
    text, matches = document.text, list(_BRACKETED.finditer(document.text))
    ending = {entity.end: entity for entity in document.entities or ()} if matches else {}
    for match in matches:
        inside = Span(*match.span(1))
        clause = _CLAUSE.search(text, max(0, match.start() - _LOOK_BACK), match.start())
        words = [Span(*word.span()) for word in _WORD.finditer(text, *clause.span())] if clause else []
        if not words:
            continue
        if _SHORT.fullmatch(short := match[1]):
            reach = words[-min(len(short) + 5, 2 * len(short)) :]
            entity = ending.get(words[-1].end)
            if long := _long_form(text, short, Span(reach[0].start, reach[-1].end)):
                yield Definition(inside, entity.span if entity and entity.span.contains(long) else long)
            elif entity and _is_made_of(short, entity.text):
                yield Definition(inside, entity.span)
        elif _SHORT.fullmatch(short := text[slice(*words[-1])]) and _long_form(text, short, inside) == inside:
            yield Definition(words[-1], inside)


def _long_form(text: str, short: str, within: Span) -> Span | None:
    """The shortest ending of `within` that has the letters of `short` in order, the first opening a word."""
    at, letters = within.end, [letter for letter in short.casefold() if letter.isalnum()]
    for number in reversed(range(len(letters))):
        at -= 1
        while at >= within.start and (
            text[at].casefold() != letters[number] or (not number and text[max(0, at - 1) : at].isalnum())
        ):
            at -= 1
        if at < within.start:
            return None
    long = text[at : within.end]
    return Span(at, within.end) if len(long) > len(short) + 2 and short not in _TOKEN.findall(long) else None


def _is_made_of(short: str, long: str) -> bool:
    """Whether its capitals are the initials of the words, in any order."""
    capitals = Counter(letter.casefold() for letter in short if letter.isupper())
    return capitals.total() > 1 and capitals <= Counter(word[0].casefold() for word in _TOKEN.findall(long))
