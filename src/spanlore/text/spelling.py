"""Names without the differences that do not change what they name.

A knowledge base stores these keys, so a change to them is a change of its format.
"""

import re
import unicodedata

import regex

from spanlore.text.words import UNSPACED, without_surrogates

_ASCII_PART = re.compile(r"'s\b|[a-z]+[+#]*|[0-9]+[+#]*")  # the signs tell C from C++ and C#
_PART = regex.compile(
    rf"['\u2019]s\b|{UNSPACED}|[[\p{{L}}\p{{M}}]--{UNSPACED}]+[+#]*|\p{{N}}+[+#]*", regex.V1
)
_ACCENT = re.compile("[\u0300-\u036f]")
SILENT = frozenset(("'s", "\u2019s", "of", "the"))


def name_parts(name: str) -> list[str]:
    """Its words and numbers in order, without case, accents, punctuation or plural endings."""
    if name.isascii():
        parts = _ASCII_PART.findall(name.lower())
    else:
        parts = _PART.findall(
            _ACCENT.sub("", unicodedata.normalize("NFKD", without_surrogates(name))).casefold()
        )
    return [_singular(part) if part[-1] == "s" else part for part in parts if part not in SILENT] or parts


def key_of(parts: list[str]) -> str:
    """The same in any order of words. Numbers and lone characters keep theirs: A-12-3 is not A-3-12."""
    if len(parts) == 1:
        return parts[0]
    ordered = [part for part in parts if len(part) == 1 or part.isdecimal()]
    if len(ordered) < 2:
        return " ".join(sorted(parts))
    return " ".join(sorted(part for part in parts if part not in ordered) + ordered)


def stems(key: str) -> list[str]:
    """The beginnings of a key's words, which "deficient" and "deficiency" share."""
    return [word[:5] for word in key.split()]


def _singular(word: str) -> str:
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return f"{word[:-3]}y"
    return word[:-2] if word.endswith(("sses", "xes", "shes", "uses")) and len(word) > 6 else word[:-1]
