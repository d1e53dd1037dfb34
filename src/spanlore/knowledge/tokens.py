"""Text as the full-text index sees it.

The index stores no text, so deleting a passage needs the very string that was indexed. A change to
`indexed` is therefore a change of format, which is why scripts are listed by code point.
"""

import re
import unicodedata

from spanlore.text.words import without_surrogates

TOKENIZER = "unicode61 remove_diacritics 2 categories 'L* N* Co M*'"  # M: Hindi's vowel signs are marks
# Thai to Myanmar, Khmer, kana and Han, Hangul: a name may end at any character, so each is a term.
BY_CHARACTER = "\u0e00-\u109f\u1780-\u17ff\u3005-\u3007\u3041-\u9fff\uac00-\ud7af\U00020000-\U000323af"
PUNCTUATION = (
    r"!-/:-@\[-`{-~\u00a1\u00ab\u00bb\u00bf\u060c\u061f\u0964\u2000-\u206f"
    r"\u3001-\u3004\u3008-\u303f\uff01-\uff0f\uff1a-\uff20"
)
_CHARACTER = re.compile(f"[{BY_CHARACTER}]")
_TERM = re.compile(rf"[^\s\0{PUNCTUATION}]+")

STOP_WORDS = frozenset(
    """
    a about after again against all also an and any are as at be because been before being between both but
    by can could did do does during each for from had has have he her here hers him his how i if in into is
    it its may me more most my no nor not of off on once only or other our out over own s same she should
    so some such t than that the their them then there these they this those through to too under until up
    very was we were what when where which while who whom why will with would you your
    的 了 是 在 の は を に が
    """.split()  # noqa: SIM905
)


def indexed(text: str) -> str:
    return text if text.isascii() else _CHARACTER.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))


def terms(text: str) -> list[str]:
    return _TERM.findall(indexed(without_surrogates(text)).lower())


def phrase(text: str) -> str:
    """An FTS5 query for these words in a row. Inside quotes, nothing but a quote is syntax."""
    return f'"{" ".join(terms(text))}"'


def content_terms(text: str) -> list[str]:
    """Distinct terms that say something, in order. Neighbouring characters of an unspaced script pair up."""
    found = terms(text)
    paired = []
    for before, term, after in zip(["", *found], found, [*found[1:], ""], strict=False):
        if _CHARACTER.match(term) and _CHARACTER.match(after):
            paired.append(f"{term} {after}")
        elif not (_CHARACTER.match(term) and _CHARACTER.match(before)):
            paired.append(term)
    return [term for term in dict.fromkeys(paired) if term not in STOP_WORDS]
