"""The languages that a document may be in, and what a word means in them."""

import re
from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TypeVar

T = TypeVar("T")
_ENGLISH_WORD = re.compile(r"\b(?:the|and|with|from|that|this|which|were|been|have|after)\b", re.IGNORECASE)
_SAMPLE = 2000  # characters
_WORDS_FOR_EACH = 12  # one English word in so many settles it
_MARGIN = 3  # log odds within which another language is as likely as the best
_MOST = 4


class Languages:
    def __init__(self, text: str) -> None:
        self._sample = text[:_SAMPLE]

    @cached_property
    def likely(self) -> list[str]:
        """A short text may have several."""
        if len(_ENGLISH_WORD.findall(self._sample)) * _WORDS_FOR_EACH >= len(self._sample.split()) > 2:
            return ["en"]
        import py3langid  # its model takes half a second to load, which plain English is spared
        from babel.localedata import exists

        ranked = py3langid.rank(" ".join(self._sample.encode(errors="replace").decode().split()))
        near = [code for code, odds in ranked if odds >= ranked[0][1] - _MARGIN]
        return ["en"] if "en" in near else list(filter(exists, near))[:_MOST]

    @cached_property
    def decimal_marks(self) -> set[str]:
        from babel.numbers import get_decimal_symbol

        return set(map(get_decimal_symbol, self.likely))

    def meanings(self, word: str, words_of: Callable[[str], Mapping[str, set[T]]]) -> set[T]:
        """`words_of` gives a language's words, each as `word_key` spells it."""
        return {meaning for code in self.likely for meaning in words_of(code).get(word_key(word), ())}


def word_key(word: str) -> str:
    return " ".join(word.casefold().replace(".", "").split())
