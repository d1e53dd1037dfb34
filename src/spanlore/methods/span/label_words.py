"""A label as the subwords that would answer a prompt: "musicalartist" is mostly "artists", and a little "musical"."""

import re
from collections import defaultdict
from collections.abc import Mapping

from spanlore.core.labels import LabelMeaning, label_text
from spanlore.text.subwords import SubwordTokenizer

# Of an answer. A phrase's last word says most about what kind of thing it means.
_LAST_WORD, _OTHER_WORDS, _DESCRIPTION = 0.7, 0.3, 0.3
_SHORTEST_PART = 3


def answer(label: str, meanings: Mapping[str, LabelMeaning], tokenizer: SubwordTokenizer) -> dict[int, float]:
    """Each subword's share. They add up to 1."""
    text, description = label_text(label, meanings)
    words = [word for word in text.split() if word != "other"] or text.split() or ["?"]
    *modifiers, last = (part for word in words for part in _unjoined(word, tokenizer))
    parts = [
        ([_plural(last, tokenizer)], _LAST_WORD),
        (modifiers, _OTHER_WORDS),
        (re.findall(r"\w+", description), _DESCRIPTION),
    ]
    total, shares = sum(share for part, share in parts if part), defaultdict[int, float](float)
    for part, share in parts:
        for subwords in map(tokenizer.of_word, part):
            for subword in subwords:
                shares[subword] += share / total / len(part) / len(subwords)
    return shares


def _unjoined(word: str, tokenizer: SubwordTokenizer) -> list[str]:
    """Two words that were run together, if the vocabulary has both and not the whole."""
    cuts = range(len(word) - _SHORTEST_PART, _SHORTEST_PART - 1, -1)
    splits = ([word], *([word[:at], word[at:]] for at in cuts))
    return next((parts for parts in splits if all(_is_known(part, tokenizer) for part in parts)), [word])


def _plural(word: str, tokenizer: SubwordTokenizer) -> str:
    """The prompt asks for an English plural. A word stays as it is unless the vocabulary has that."""
    forms = ["people"] if word == "person" else [f"{word}s", f"{word}es", re.sub("y$", "ies", word)]
    return next((form for form in forms if _is_known(form, tokenizer)), word)


def _is_known(word: str, tokenizer: SubwordTokenizer) -> bool:
    return len(tokenizer.of_word(word)) == 1
