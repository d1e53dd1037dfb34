"""Where a document has a value, as a person typed it."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

import regex

from spanlore.core.document import Span
from spanlore.text.names import AS_TYPED, folded
from spanlore.text.values import Value, Values
from spanlore.text.words import split_words

_TYPED = AS_TYPED | str.maketrans("`„«»", '\'"""')
_SAYS_NOTHING = regex.compile(r"[-,.;:'\"()\[\]_/®™]")
_SIGNED = regex.compile(r"^[-−–]\s*\d|-$")  # as -5 and HER2- are
_SHORTEST_PLURAL = 4


class Finder:
    """Looks for the same letters and signs, whatever the case, accents and spaces. Failing that it looks without
    punctuation, for the same number or date, and for an English plural or singular.
    """

    def __init__(self, text: str) -> None:
        self._text, self._words, self._values = text, split_words(text), Values(text)
        self._found: dict[str, list[Span]] = {}

    def places(self, value: str) -> list[Span]:
        """In the order of the text."""
        if value not in self._found:
            self._found[value] = self._places(value)
        return self._found[value]

    def exactly(self, value: str) -> list[Span]:
        return self._strict.places(value)

    def _places(self, value: str) -> list[Span]:
        readings = self._values.readings(value, by_others=True)
        if any(isinstance(reading, str) for reading in readings):  # a document may spell one date in two ways
            return sorted({*self.exactly(value), *self._with_value(readings)})
        places = self.exactly(value) or self._with_value(readings)
        if places or readings or _SIGNED.search(value):
            return places
        return self._loose.places(value) or self._inflected(value)

    def _with_value(self, readings: set[Value]) -> list[Span]:
        return sorted({span for reading in readings for span in self._by_value.get(reading, ())})

    def _inflected(self, value: str) -> list[Span]:
        if len(value) < _SHORTEST_PLURAL or not value[-1].islower():
            return []
        forms = (
            [value.removesuffix("s"), value.removesuffix("es")]
            if value.endswith("s")
            else [f"{value}s", f"{value}es"]
        )
        places = next(filter(None, map(self._loose.places, forms)), [])
        return places if places and self._values.is_english else []

    @cached_property
    def _strict(self) -> "_Squeezed":
        return _Squeezed(self._text, self._words, bool)

    @cached_property
    def _loose(self) -> "_Squeezed":
        return _Squeezed(self._text, self._words, lambda word: not _SAYS_NOTHING.fullmatch(word))

    @cached_property
    def _by_value(self) -> dict[Value, list[Span]]:
        """A bare number finds an amount too, as a column headed "Dose (mg)" has it. A spreadsheet has 15% as 0.15."""
        spans = defaultdict(list)
        for span, readings in self._values.places:
            for value in readings:
                spans[value].append(span)
                if not isinstance(value, str) and (value.unit or value.currency):
                    bare = value._replace(unit="", currency="")
                    spans[bare].append(self._figures(span, bare))
                    if value.unit == "%":
                        spans[bare._replace(amount=value.amount / 100)].append(span)
        return spans

    def _figures(self, span: Span, number: Value) -> Span:
        """They alone, if they are a word that says the number: 2400 is then placed in "€2,400" as 340 is in "€340"."""
        for word in split_words(self._text, *span):
            if number in self._values.readings(self._text[slice(*word)], by_others=True):
                return word
        return span


class _Squeezed:
    """A text's words, folded and run together, and where each begins and ends there."""

    def __init__(self, text: str, words: list[Span], keep: Callable[[str], bool]) -> None:
        self._keep = keep
        self._text, self._starts, self._ends = self._squeezed(text, words)

    def places(self, value: str) -> list[Span]:
        wanted, found, at = self._squeezed(value, split_words(value))[0], [], -1
        while wanted and (at := self._text.find(wanted, at + 1)) >= 0:
            if at in self._starts and at + len(wanted) in self._ends:
                found.append(Span(self._starts[at], self._ends[at + len(wanted)]))
        return found

    def _squeezed(self, text: str, words: list[Span]) -> tuple[str, dict[int, int], dict[int, int]]:
        parts, starts, ends, length = [""], {}, {}, 0
        for start, end in words:
            word = folded(unicodedata.normalize("NFKC", text[start:end].translate(_TYPED)))
            if word and self._keep(word):
                gap = " " * (parts[-1][-1:].isdecimal() and word[0].isdecimal())  # "1 2" is not 12
                parts.append(gap + word)
                starts[length + len(gap)] = start
                length += len(parts[-1])
                ends[length] = end
        return "".join(parts), starts, ends
