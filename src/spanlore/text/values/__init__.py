"""The numbers, amounts, money and dates that a text spells.

Each part gives every reading of what is written. What the rest of the document shows rules some out, and a value is
settled only if one is left.
"""

import unicodedata
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import regex

from spanlore.core.document import Span
from spanlore.text.values.amounts import Amount, amount_readings, decimal_marks
from spanlore.text.values.dates import date_orders, date_readings
from spanlore.text.values.languages import Languages
from spanlore.text.values.units import currency_of_sign, symbol_of
from spanlore.text.words import split_words

Value = Amount | str  # a date is in ISO form
_LONGEST = 60  # characters
_WORDS_BEFORE, _WORDS_AFTER = 2, 7  # that a value may have around its first digit
_HYPHEN = regex.compile(r"(?<=\w)[-‐‑‒–]")
_FIGURES = regex.compile(r"\d+(?:[.,]\d+)*")
_CURRENCY_BEFORE = regex.compile(r"\p{Lu}{0,2}\p{Sc} ?$")
_NEXT_WORD = regex.compile(r" ?(\p{Sc}(?! ?\d)|[%‰]|°?\p{L}[\w/]*)")
_DASHES = str.maketrans(dict.fromkeys("‐‑‒–−", "-") | {"’": "'"})


class Values:
    """Reads values by the conventions of one document, which it works out only when a value needs them."""

    def __init__(self, text: str) -> None:
        self._text, self._languages = text, Languages(text)

    @property
    def is_english(self) -> bool:
        return self._languages.likely == ["en"]

    def at(self, span: Span) -> dict[str, Any] | None:
        """As JSON holds it, or `None` for what is no value, or could be several."""
        readings = next(filter(None, map(self.readings, self._wordings(span))), set())
        if len(readings) != 1:
            return None
        value = readings.pop()
        return {"date": value} if isinstance(value, str) else value.as_json()

    def readings(self, written: str, by_others: bool = False) -> set[Value]:
        """What it may mean. `by_others` is for what someone typed elsewhere, by conventions of their own."""
        if len(written) > _LONGEST:
            return set()
        plain = " ".join(unicodedata.normalize("NFC", written).translate(_DASHES).split())
        if dates := date_readings(plain, self._languages):
            return set(_allowed(dates, self._date_orders if len(dates) > 1 and not by_others else None))
        amounts = amount_readings(plain, self._languages)
        if len(amounts) > 1 and not by_others:
            return set(_allowed(amounts, self._decimal_marks or self._money_mark(amounts)))
        return set(_allowed(amounts, None))

    @cached_property
    def places(self) -> list[tuple[Span, set[Value]]]:
        """Of every value that has a digit, each as long as it can be."""
        return list(self._places())

    def _wordings(self, span: Span) -> list[str]:
        """The fullest first. Bare figures take the currency or the unit's symbol that stands beside them."""
        text, (start, end) = self._text, span
        if not _FIGURES.fullmatch(text, start, end):
            return [text[start:end]]
        after = _NEXT_WORD.match(text, end)
        stop = after.end() if after else end
        if before := _CURRENCY_BEFORE.search(text, max(0, start - 5), start):
            return [text[before.start() : stop], text[before.start() : end], text[start:end]]
        is_measure = after and _is_clear_symbol(after[1].split("/")[0])
        return [text[start:stop], text[start:end]] if is_measure else [text[start:end]]

    def _places(self) -> Iterator[tuple[Span, set[Value]]]:
        text, words, free = self._text, split_words(self._text), 0
        for at, word in enumerate(words):
            if at < free or not any(map(str.isdecimal, text[slice(*word)])):
                continue
            # The hyphen of "5-10" is no minus.
            firsts = [
                first
                for first in range(max(free, at - _WORDS_BEFORE), at + 1)
                if not _HYPHEN.match(text, words[first].start)
            ]
            ranges = [(a, b) for a in firsts for b in range(at, min(at + _WORDS_AFTER + 1, len(words)))]
            for first, last in sorted(ranges, key=lambda ends: ends[0] - ends[1]):
                span = Span(words[first].start, words[last].end)
                if readings := self.readings(text[slice(*span)]):
                    yield span, readings
                    free = last + 1
                    break

    @cached_property
    def _date_orders(self) -> set[str]:
        return date_orders(self._text, self._languages)

    @cached_property
    def _decimal_marks(self) -> set[str]:
        return decimal_marks(self._text, self._languages)

    def _money_mark(self, amounts: set[tuple[Amount, str]]) -> set[str]:
        """Money seldom has three decimals. "$1,200" is settled where the language too takes the comma for thousands."""
        largest, mark = max(amounts, key=lambda reading: abs(reading[0].amount))
        return {mark} if largest.currency and self._languages.decimal_marks == {mark} else set()


def _is_clear_symbol(word: str) -> bool:
    """A lone capital may be anything, as in "44 M"."""
    return bool(currency_of_sign(word) or symbol_of(word)) and not (len(word) == 1 and word.isupper())


def _allowed(readings: set[tuple[Any, str]], conventions: set[str] | None) -> list[Value]:
    """Each reading comes with the convention that it assumes, if any."""
    return [value for value, assumed in readings if not conventions or not assumed or assumed in conventions]
