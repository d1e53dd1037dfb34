"""The one notion of "the same name", for terms, links, facts, corrections, redaction and the workbench.

Two names are the same if they differ only in letter case, spacing, punctuation that says nothing, or accents that
one of them was typed without. Digits, signs, currencies, units and word order always count. Any looser likeness is a
guess. A knowledge base stores keys made of `name_parts` and `folded`, so a change to them is a change of its format.
"""

import hashlib
import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import permutations, starmap

import regex

from spanlore.text.words import UNSPACED, without_surrogates

_LETTER = rf"[[\p{{L}}\p{{M}}]--{UNSPACED}]"
_PART = regex.compile(
    rf"""
      (?<!\w) (?: \p{{Lu}}\. )+ \p{{Lu}} (?!\w)              # U.S. is US
    | {_LETTER}+ | [{UNSPACED}&&[\p{{L}}\p{{N}}]] \p{{M}}*
    | (?: (?<!\w)\. )? \d+ (?: [.,:/-]\d+ )*                 # what stands between digits is part of the number
    | (?<![\w+%)]) - (?=[\d.\p{{Sc}}]) | ^-(?=\s*[\d\p{{Sc}}])  # a minus before a number,
    | (?<=\d[eE]) - (?=\d)                                   # in an exponent,
    | (?<=[\w%+)]) -+ (?![\w-]) | (?<=\w\s) -$ | (?<=\() -(?=\))  # and after a name, as in HER2- and (-)
    | (?<=\d) ['"] (?!\w)                                    # feet, inches, and the ends of a strand
    | [[\p{{S}}\p{{N}}%‰\#&*/@\u2032]--[®`]]
    """,
    regex.VERBOSE | regex.V1,
)
# Letters and digits, with only such marks between them as say nothing.
_PLAIN = re.compile(r"(?:[A-Za-z0-9 ();]++|[,.](?!\w)|(?<=[A-Za-z])-(?=[A-Za-z]))*+")
_PLAIN_PART = re.compile(r"[A-Za-z]+|[0-9]+")
_RAISED = regex.compile(r"[⁰¹²³⁴-⁻]+")
_FRACTION = regex.compile(r"(?=[¼-¾⅐-⅞])")
AS_TYPED = str.maketrans(
    dict.fromkeys("‐‑‒–—−", "-")
    | dict.fromkeys("‘’ʼ´", "'")
    | dict.fromkeys("“”", '"')
    | dict.fromkeys("\xad\u2060")
)
_TYPED = AS_TYPED | {ord("™"): None}
_ACCENT = regex.compile(r"(?<=[\p{Latin}\p{Greek}]\p{M}*)\p{M}")
_LONGEST_ACRONYM, _LONGEST_UNIT = 6, 4


@lru_cache(50_000)
def name_parts(name: str) -> tuple[str, ...]:
    """Its words, numbers and signs in order, as they are written."""
    text = name.strip()
    if _PLAIN.fullmatch(text):  # most names, several times as fast
        return tuple(_PLAIN_PART.findall(text))
    if not text.isascii():
        text = _FRACTION.sub(" ", _RAISED.sub(r"^\g<0>", without_surrogates(text)))  # 10² is not 102
        text = unicodedata.normalize("NFKC", text.translate(_TYPED)).translate(_TYPED)
    return tuple(part.replace(".", "") if part[0].isalpha() else part for part in _PART.findall(text))


def name_key(name: str) -> str:
    """Equal for names that are the same, so a table can be searched by it. `same_name` has the last word."""
    return " ".join(map(folded, name_parts(name))) or without_surrogates(name.strip())


def strict_key(name: str) -> str:
    """Equal only for names that are the same, for a table that does not keep the names to ask `same_name`."""
    parts = name_parts(name)
    if len(parts) == 1 and parts[0].isupper() and len(parts[0]) <= _LONGEST_ACRONYM:
        return parts[0]
    return " ".join(
        part if before[-1:].isdigit() and len(part) <= _LONGEST_UNIT else part.lower()
        for before, part in zip(("", *parts), parts, strict=False)
    ) or name_key(name)


def short_hash(key: str) -> int:
    return int.from_bytes(hashlib.blake2s(key.encode(), digest_size=5).digest())


def folded(word: str) -> str:
    """Without case or accents. Turkish pairs I with ı and İ with i, so all four fold alike."""
    if word.isascii():
        return word.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFD", word.casefold()))
    return unicodedata.normalize("NFC", bare).replace("ı", "i")


def same_name(first: str, second: str) -> bool:
    return name_key(first) == name_key(second) and same_parts(name_parts(first), name_parts(second))


def same_parts(ours: Sequence[str], theirs: Sequence[str]) -> bool:
    if list(map(folded, ours)) != list(map(folded, theirs)):
        return False
    if len(ours) == 1 and any(starmap(_is_acronym_and_word, permutations((*ours, *theirs)))):
        return False
    return not any(
        _differ_in_accents(one, other) or (before[-1:].isdigit() and _differ_as_units(one, other))
        for before, one, other in zip(("", *ours), ours, theirs, strict=False)
        if one != other
    )


def same_name_groups(names: Iterable[str]) -> list[list[str]]:
    """Groups in which every name is the same as every other. One that fits two, as "Aids" may, joins the first."""
    by_key: dict[str, list[list[str]]] = {}
    for name in dict.fromkeys(names):
        groups = by_key.setdefault(name_key(name), [])
        fitting = next((group for group in groups if all(same_name(name, other) for other in group)), None)
        if fitting is None:
            groups.append([name])
        else:
            fitting.append(name)
    return [group for groups in by_key.values() for group in groups]


def _is_acronym_and_word(capitals: str, word: str) -> bool:
    """As AIDS and "aids" are."""
    return capitals.isupper() and word.islower() and len(capitals) <= _LONGEST_ACRONYM


def _differ_as_units(one: str, other: str) -> bool:
    """5 mW is not 5 MW, and 5 mm not 5 mM. "3 May" is still "3 MAY"."""
    length = max(len(one), len(other))
    are_capitalised = all(word.istitle() or word.isupper() for word in (one, other))
    # MBps is no word.
    are_words = all(word.istitle() or word.isupper() or word.islower() for word in (one, other))
    return length < 3 or (length == 3 and not are_capitalised) or (length == _LONGEST_UNIT and not are_words)


def _differ_in_accents(one: str, other: str) -> bool:
    """Hà is not Hạ, though "Ha" may be either."""
    first, second = (unicodedata.normalize("NFC", word.replace("İ", "I").casefold()) for word in (one, other))
    accented = all(word.replace("ı", "i") != folded(word) for word in (first, second))
    dots = any({a, b} == {"ı", "i"} for a, b in zip(one, other, strict=False))
    return dots or (accented and first.replace("ı", "i") != second.replace("ı", "i"))
