"""How the spellings of two names are related, where `names.same_name` only says yes or no.

A knowledge base stores `search_key`, so a change to it is a change of that format.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Literal

import regex

from spanlore.text.names import folded, name_parts, same_name, same_parts

Likeness = Literal["same", "inflected", "near"]
SILENT = frozenset(("s", "of", "the", "/"))
_WORD = regex.compile(r"[\p{L}\p{M}\p{N}]+")
_POSSESSIVE = regex.compile(r"(?<=\p{L})['\u2019][sS]\b")
_FIGURE = regex.compile(r"(?i)[^\p{L}/].*|[a-z\p{Greek}]|[ivx]+[a-d]?")
_LOWER_CASE_WORD = regex.compile(r"\b[a-z]{6,}\b")
_BRITISH = regex.compile(r"a(?=e[dms])|^o(?=e[ds])|(?<=rh)o(?=ea)|(?<=o)u(?=rs?$)")
_LONGEST_UNIT = 4
_ARTICLE = regex.compile(r"^[Tt]he (?=\p{Ll})")


def search_parts(name: str) -> list[str]:
    """Its words, numbers and signs, without case, accents, plural endings, "of" or "the"."""
    parts = name_parts(name)
    return list(filter(None, map(_search_part, parts))) or list(map(folded, parts))


@lru_cache(100_000)
def _search_part(part: str) -> str:
    return "" if (bare := folded(part)) in SILENT else _singular(bare)


def key_of(parts: list[str]) -> str:
    """The same in any order of words. Numbers and lone characters keep theirs."""
    words = [part for part in parts if len(part) > 1 and part[0].isalpha()]
    others = [part for part in parts if part not in words] if len(words) < len(parts) else []
    return " ".join(sorted(words) + others)


def search_key(name: str) -> str:
    """Names that are the same share it, and so do many that only may be. By itself it is no more than a guess."""
    return key_of(search_parts(name))


def words_in(key: str) -> list[str]:
    return key.split() if key.replace(" ", "").isalnum() else _WORD.findall(key)


def stems(words: Iterable[str]) -> list[str]:
    """The beginnings of words, which "deficient" and "deficiency" share."""
    return [word[:5] for word in words]


def likeness(text: str, listed: str) -> Likeness:
    """Of two names with one search key. "inflected" is in the English plural or possessive, and "near" a guess."""
    if same_name(text, listed):
        return "same"
    ours, theirs = (name_parts(_POSSESSIVE.sub("", _ARTICLE.sub("", name))) for name in (text, listed))
    if len(ours) != len(theirs):
        return "near"
    inflected = [
        other if _differ_in_number(one, other) else one for one, other in zip(ours, theirs, strict=True)
    ]
    return "inflected" if same_parts(inflected, theirs) else "near"


def uninverted(listed: str) -> str:
    """An index writes "Failure, Renal, Acute" for "Acute Renal Failure"."""
    return " ".join(reversed(listed.split(", ")))


def differ_in_figures(first: str, second: str) -> bool:
    """Whether they differ in a number, a sign, a lone letter, or the unit after a number."""
    return not same_parts(_figures(first), _figures(second))


def differ_in_order(text: str, listed: str) -> bool:
    """Of the words that they share."""
    ours = search_parts(text)
    return all(
        [part for part in ours if part in theirs] != [part for part in theirs if part in ours]
        for theirs in map(search_parts, (listed, uninverted(listed)))
    )


def differ_in_spacing_alone(first: str, second: str) -> bool:
    """As "betablockers" and "beta blocker" do."""
    joined = ("".join(name_parts(name)) for name in (first, second))
    return not differ_in_figures(first, second) and likeness(*joined) != "near"


def american(name: str) -> str:
    """With "tumor" for "tumour" and "hematuria" for "haematuria". A proper name has only one spelling."""
    return _LOWER_CASE_WORD.sub(lambda word: _BRITISH.sub("", word[0]), name)


def _figures(name: str) -> list[str]:
    parts = name_parts(_POSSESSIVE.sub("", name))
    return [
        part
        for before, part in zip(("", *parts), parts, strict=False)
        if _FIGURE.fullmatch(part) or (before[-1:].isdigit() and len(part) <= _LONGEST_UNIT)
    ]


def _differ_in_number(one: str, other: str) -> bool:
    """Only a common noun or an acronym takes a plural: Williams is not William, nor AIDS "aid"."""
    if one.isupper() or other.isupper():
        return one == f"{other}s" or other == f"{one}s"
    first, second = folded(one), folded(other)
    return first != second and _singular(first) == _singular(second) and (one.islower() or other.islower())


def _singular(word: str) -> str:
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return f"{word[:-3]}y"
    return word[:-2] if word.endswith(("sses", "xes", "shes", "uses")) and len(word) > 6 else word[:-1]
