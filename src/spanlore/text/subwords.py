"""Words to an encoder's subwords."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import regex
from tokenizers import Tokenizer

from spanlore.core.document import Span
from spanlore.text.layout import Layout
from spanlore.text.words import BRACKETS, is_unspaced, without_surrogates

_CACHED_WORDS = 50_000
# Marks with a letter or digit on both sides, as in "X-200" or "AT&T".
_INNER_MARKS = regex.compile(r"(?<=\w)(?!['\u2019](?i:s|re|ve|ll|d|m)\b)[^\w\s,;()\[\]]{1,3}(?=\w)")
_HANGUL = regex.compile(r"\p{Hangul}")
_NON_LATIN_LETTER = regex.compile(r"[\p{L}--\p{Latin}]", regex.V1)
_UNKNOWN_SUBWORDS = ("[UNK]", "<unk>")


class SubwordTokenizer:
    """Tokenises word by word, so that no subword straddles a place where an entity could end.

    Punctuation beside a word is read as if a space stood between them: "Selby, then" and "Selby , then" give
    the same subwords, which is what lets a model trained on tokens read raw text.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        """It changes the settings of `tokenizer`, so give it one of its own."""
        self._tokenizer = tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        # Some byte-level tokenizers put a space before any input, and so inside "AT&T". Here we put it.
        splitter: Any = tokenizer.pre_tokenizer
        self._space = ""
        for step in splitter if hasattr(splitter, "__getitem__") else [splitter]:
            if getattr(step, "add_prefix_space", False):
                step.add_prefix_space, self._space = False, " "
        framed = self._tokenizer.encode("a")
        first, last = framed.sequence_ids.index(0), len(framed.ids) - framed.sequence_ids[::-1].index(0)
        self.opening: list[int] = framed.ids[:first]
        self.closing: list[int] = framed.ids[last:]
        self._subwords = lru_cache(_CACHED_WORDS)(self._tokenize)

    def subwords(
        self, layout: Layout, most: int, within: Span | None = None, spelled: Sequence[str] | None = None
    ) -> list[tuple[int, ...]]:
        """The subword ids of each word, or of those `within`. A word of more than `most` is read by its two ends.

        `spelled` holds what to read in place of those words.
        """
        text, words = layout.document.text, layout.words[slice(*within)] if within else layout.words
        marks = _INNER_MARKS.finditer(text, *(layout.characters(within) if within else ()))
        inner = {at for match in marks for at in range(match.start(), match.end() + 1)}
        result = []
        previous_end = -1
        for number, (start, end) in enumerate(words):
            touches = start == previous_end and (start in inner or text[start - 1 : start + 1].isalnum())
            word = spelled[number] if spelled else text[start:end]
            ids = self._subwords(word, touches or is_unspaced(text[start]))
            result.append(ids if len(ids) <= most else ids[: most - 1] + ids[-1:])
            previous_end = end
        return result

    def of_word(self, word: str, attached: bool = False) -> tuple[int, ...]:
        return self._subwords(word, attached)

    def of_words(self, words: Iterable[str]) -> list[list[int]]:
        """Many at once, each as it is read after a space."""
        spelled = [without_surrogates(f" {word}") for word in words]
        return [word.ids for word in self._tokenizer.encode_batch_fast(spelled, add_special_tokens=False)]

    def sentence(self, text: str, most: int) -> list[int]:
        """Up to `most` subwords of a text's beginning, as a sentence encoder was trained to read it."""
        spelled = self._space + text[: 20 * most].removeprefix(self._space)
        ids = self._tokenizer.encode(without_surrogates(spelled), add_special_tokens=False).ids
        return [*self.opening, *ids[: most - len(self.opening) - len(self.closing)], *self.closing]

    def unreadable_share(self, words: Iterable[str]) -> float:
        """The share of words in a script that the vocabulary lacks, or only spells out."""
        verdicts = [self._is_unreadable(word) for word in words if word[0].isalpha()]
        return sum(verdicts) / max(1, len(verdicts))

    def _is_unreadable(self, word: str) -> bool:
        if not _NON_LATIN_LETTER.match(word):
            return False
        ids = self._subwords(word, True)
        unknown = any(self._tokenizer.id_to_token(subword) in _UNKNOWN_SUBWORDS for subword in ids)
        return unknown or len(ids) > len(word) or len(ids) == len(word) > 3

    def _tokenize(self, word: str, attached: bool) -> tuple[int, ...]:
        word = BRACKETS.get(word.upper(), word)
        spelled = without_surrogates(word if attached else f" {word}")
        encoding = self._tokenizer.encode(spelled, add_special_tokens=False)
        ids, subwords = encoding.ids, encoding.tokens
        if not ids:  # the tokenizer's normaliser removed it, and every word needs a vector
            return tuple(self._tokenizer.encode("?", add_special_tokens=False).ids)
        if attached and subwords[0] == "▁" and len(ids) > 1:  # SentencePiece puts a space before any input
            del ids[0]
        elif attached and subwords[0].startswith("▁"):
            ids[0] = self._tokenizer.token_to_id(subwords[0][1:]) or ids[0]
        elif attached and _HANGUL.match(word):  # WordPiece marks the inside of a word instead
            ids[0] = self._tokenizer.token_to_id(f"##{subwords[0]}") or ids[0]
        return tuple(ids)
