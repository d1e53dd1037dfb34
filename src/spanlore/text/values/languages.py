"""The languages that a document may be in, and what a word means in them."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TypeVar

from spanlore.text.language import is_plainly_english

T = TypeVar("T")
_SAMPLE = 2000  # characters
_MARGIN = 3  # log odds within which another language is as likely as the best
_MOST = 4


class Languages:
    def __init__(self, text: str) -> None:
        self._sample = text[:_SAMPLE]

    @cached_property
    def likely(self) -> list[str]:
        """A short text may have several."""
        if is_plainly_english(self._sample):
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
