"""Dates in figures, or with a month's name from Babel."""

from collections import defaultdict
from contextlib import suppress
from datetime import date
from functools import cache

import regex

from spanlore.text.values.languages import Languages, word_key

_YEAR_FIRST = regex.compile(
    r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?) ?[日일]?|(\d{4}) ?[年년] ?(\d\d?) ?[月월]"
)
_YEAR_LAST = regex.compile(r"(?<![\d./-])(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4}|\d\d)(?![./-]?\d)")
_DAY, _MONTH = r"(?P<day>\d\d?)(?:\.|st|nd|rd|th|er|º)?", r"(?P<month>[\p{L}\p{M}]{3,})\.?"
_GAP = r"(?: (?:of|de|del) | ?[-/,] ?| )?"
_NAMED = regex.compile(
    rf"(?:{_DAY}{_GAP}{_MONTH}|{_MONTH}{_GAP}{_DAY}(?!\d)){_GAP}(?P<year>\d{{4}}|\d\d)|{_MONTH}{_GAP}(?P<year>\d{{4}})",
    regex.IGNORECASE,
)
_YEARS = range(1000, 2200)


def date_readings(written: str, languages: Languages) -> set[tuple[str, str]]:
    """Each in ISO form, with "day" or "month" if it assumes that this comes first."""
    if found := _YEAR_FIRST.fullmatch(written):
        return {(iso, "") for iso in _dates(*filter(None, found.groups()))}
    if found := _YEAR_LAST.fullmatch(written):
        first, _, second, year = found.groups()
        if int(first) == int(second):
            return {(iso, "") for iso in _dates(year, first, second)}
        return {(iso, "day") for iso in _dates(year, second, first)} | {
            (iso, "month") for iso in _dates(year, first, second)
        }
    if found := _NAMED.fullmatch(written):
        # English names stand in forms and headers of any language.
        months = languages.meanings(found["month"], _months) or _months("en").get(
            word_key(found["month"]), set()
        )
        return {(iso, "") for month in months for iso in _dates(found["year"], month, found["day"])}
    return set()


def date_orders(text: str, languages: Languages) -> set[str]:
    """What comes first in those of its dates that can be read in one way only. Without any, a language that writes
    3.4.2021 says so for a text whose dates all have dots.
    """
    from babel.dates import get_date_format

    found = list(_YEAR_LAST.finditer(text))
    # A short year is left out, since 1.13.20 may be a version.
    orders = [{order for _, order in date_readings(one[0], languages)} for one in found if len(one[4]) == 4]
    if shown := {order for possible in orders if len(possible) == 1 for order in possible if order}:
        return shown
    is_dotted = all(one[2] == "." for one in found) and languages.likely
    patterns = (get_date_format("short", code).pattern for code in languages.likely)
    return {"day"} if is_dotted and all(regex.match(r"d+\.", pattern) for pattern in patterns) else set()


def _dates(year: str, month: str | int, day: str | None = None) -> list[str]:
    """A year of two digits is of either century."""
    found = []
    for full in [int(year)] if len(year) == 4 else [1900 + int(year), 2000 + int(year)]:
        with suppress(ValueError):
            iso = date(full, int(month), int(day or 1)).isoformat()
            found += [iso if day else iso[:7]] if full in _YEARS else []
    return found


@cache
def _months(language: str) -> dict[str, set[int]]:
    from babel.dates import get_month_names

    months = defaultdict(set)
    for code in (language, "en_GB") if language == "en" else (language,):  # for "Sept"
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for number, name in get_month_names(width, context, code).items():
                    months[word_key(name)].add(number)
    return dict(months)
