"""Numbers, alone or with a unit or a currency."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

import regex

from spanlore.text.values import units
from spanlore.text.values.languages import Languages

_FIGURES = r"(?:\d{1,3}(?:[ ']\d{3})+(?!\d)(?:[.,]\d+)?|\d+(?:[.,]\d+)*|\.\d+)"
_AMOUNT = regex.compile(
    rf"(?P<sign>[-+])?(?:(?P<before>\p{{Lu}}{{0,2}} ?\p{{Sc}}|[A-Z]{{3}}) ?)?(?P<sign>-)?(?P<figures>{_FIGURES})"
    r"(?:(?: ?- ?| )?(?P<after>[^\d\s.,-](?:.*[^\s.])?))?"
)
_IN_TEXT = regex.compile(
    r"(?P<money>\p{Sc} ?)?(?<![\w.,])(?P<figures>\d+(?:[.,]\d+)++)(?: ?(?P<after>\p{Sc}|%|°?\p{L}+))?"
)
_SHORTHAND = regex.compile(r"[\d.,]+[mMKs]")  # "5m", "50K" and "1990s" are seldom metres, kelvins and seconds
_SPELT_OUT = regex.compile(r"([A-Za-z]+)(?=$|[ -])")
_ENGLISH_NUMBERS = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen twenty""".split()  # noqa: SIM905
# With each decimal mark: no groups, groups of three, or India's groups of two.
_NUMBER = {
    ".": regex.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})?(?:\.\d+)?"),
    ",": regex.compile(r"(?:0|[1-9]\d*|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,\d+)?"),
}
_MOST_DIGITS = 15  # more are an id, and a spreadsheet would round them


class Amount(NamedTuple):
    amount: Decimal
    unit: str = ""
    currency: str = ""

    def as_json(self) -> dict[str, Any]:
        number = int(self.amount) if self.amount == int(self.amount) else float(self.amount)
        named = {"unit": self.unit, "currency": self.currency}
        return {"amount": number} | {key: name for key, name in named.items() if name}


def amount_readings(written: str, languages: Languages) -> set[tuple[Amount, str]]:
    """Each with the decimal mark that it assumes, if the other would give another."""
    word = _SPELT_OUT.match(written)
    if word and word[1].lower() in _ENGLISH_NUMBERS and languages.likely == ["en"]:
        written = f"{_ENGLISH_NUMBERS.index(word[1].lower())}{written[word.end() :]}"
    found = _AMOUNT.fullmatch(written)
    if not found or not (numbers := _numbers(found["figures"])):
        return set()
    if not found["before"] and _SHORTHAND.fullmatch(written):
        return set()
    sign = -1 if found["sign"] == "-" else 1
    return {
        (Amount(sign * number.scaleb(power), unit, currency), mark if len(numbers) > 1 else "")
        for power, unit, currency in _measures(found["before"], found["after"], languages)
        for number, mark in numbers.items()
    }


def decimal_marks(text: str, languages: Languages) -> set[str]:
    """Those of its numbers that can be read in one way only.

    A bare "3.1" may be a section, and "1,2" two references, so such a one counts only where the language agrees.
    """
    sure, bare = set[str](), set[str]()
    for found in _IN_TEXT.finditer(text):
        if len(numbers := _numbers(found["figures"])) == 1:
            after = found["after"] or ""
            is_amount = found["money"] or units.symbol_of(after) or units.currency_of_sign(after)
            (sure if is_amount or {",", "."} <= set(found["figures"]) else bare).update(numbers.values())
    return sure or (bare & languages.decimal_marks if bare and len(languages.decimal_marks) == 1 else set())


def _numbers(figures: str) -> dict[Decimal, str]:
    """A leading zero marks an id."""
    if sum(map(str.isdecimal, figures)) > _MOST_DIGITS:
        return {}
    figures = "".join(str(int(sign)) if sign.isdecimal() else sign for sign in figures)
    return {
        Decimal(regex.sub(rf"[^\d{mark}]", "", figures).replace(mark, ".")): mark
        for mark, pattern in _NUMBER.items()
        if pattern.fullmatch(figures)
    }


def _measures(before: str | None, after: str | None, languages: Languages) -> Iterator[tuple[int, str, str]]:
    """What the words around a number may mean: a power of ten, a unit and a currency."""
    if before:
        if currency := units.currency_of_sign(before):
            powers = units.powers_named(after, languages) if after else {0}
            yield from ((power, "", currency) for power in powers)
    elif not after:
        yield 0, "", ""
    elif symbol := units.symbol_of(after):
        yield 0, symbol, ""
    elif currency := units.currency_of_sign(after):
        yield 0, "", currency
    else:
        yield from ((0, *named) for named in _named(after, languages))
        for gap in regex.finditer(r" (?:de |d'|of )?|$|(?<=\p{Han})", after):
            word, rest = after[: gap.start()], after[gap.end() :]
            # Without a currency, a lone "B" or "T" is too little to go by.
            if rest or len(word) > 1 or not word.isascii():
                for power in units.powers_named(word, languages):
                    yield from (
                        (power, *named) for named in (_named(rest, languages) if rest else [("", "")])
                    )


def _named(written: str, languages: Languages) -> list[tuple[str, str]]:
    return [(unit, "") for unit in units.units_named(written, languages)] + [
        ("", currency) for currency in units.currencies_named(written, languages)
    ]
