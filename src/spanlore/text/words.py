"""The one word segmenter, for training and extraction alike."""

from collections.abc import Iterable

import regex

from spanlore.core.document import Span

_UNSPACED = (
    r"\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\u3001-\u303f\uff01-\uff60"
)
# Script extensions also take in the middle dot and a few accents that Latin text uses.
UNSPACED = rf"[[{_UNSPACED}]--[\x00-\u036f]]"
# Korean has spaces, but joins particles to names, so its entities also end inside a run of letters.
_STANDS_ALONE = rf"[{UNSPACED}\p{{Hangul}}]"
_LETTER = rf"(?:(?=[[\p{{L}}\p{{N}}]--{_STANDS_ALONE}])\X)"
_JOINER = r"(?:[\u00ad\u2060]|(?<=\d)[.,](?=\d))"
_WORD = regex.compile(
    rf"""
    (?P<word>
        {_LETTER}++ (?: {_JOINER} {_LETTER}++ )*+
      | ['\u2019] (?i:s|re|ve|ll|d|m) \b
      | (?![\s\p{{Cc}}\p{{Cf}}]) \X
    )
    | \X
    """,
    regex.VERBOSE | regex.V1,
)
BRACKETS = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
BRACKET_NAME = regex.compile(rf"(?<!\S)(?:{'|'.join(BRACKETS)})(?!\S)")
_UNSPACED_CHARACTER = regex.compile(UNSPACED, regex.V1)
_GRAPHEME = regex.compile(r"\X")
_LONGEST_GRAPHEME = 64


def split_words(text: str, start: int = 0, end: int | None = None) -> list[Span]:
    """Runs of letters and digits; every other visible grapheme, and each one of an unspaced script, alone."""
    return [Span(*match.span()) for match in _WORD.finditer(text, start, end) if match.lastgroup]


def is_unspaced(character: str) -> bool:
    return _UNSPACED_CHARACTER.match(character) is not None


def join_tokens(sentences: Iterable[Iterable[str]]) -> tuple[str, list[Span], list[Span]]:
    """Build a text from sentences of tokens. Returns it with its word and sentence boundaries."""
    parts: list[str] = []
    words: list[Span] = []
    sentence_spans = []
    for tokens in sentences:
        first = len(words)
        for token in tokens:
            gap = "" if not parts or (is_unspaced(parts[-1][-1]) and is_unspaced(token[0])) else " "
            start = (words[-1].end if words else 0) + len(gap)
            parts.append(gap + token)
            words.append(Span(start, start + len(token)))
        if len(words) > first:
            sentence_spans.append(Span(words[first].start, words[-1].end))
    return "".join(parts), words, sentence_spans


def widen_to_graphemes(text: str, span: Span) -> Span:
    return Span(_grapheme_around(text, span.start).start, _grapheme_around(text, span.end - 1).end)


def _grapheme_around(text: str, index: int) -> Span:
    graphemes = _GRAPHEME.finditer(text, max(0, index - _LONGEST_GRAPHEME))
    return next(Span(*match.span()) for match in graphemes if match.end() > index)


def without_surrogates(text: str) -> str:
    """The same length, with each lone surrogate as `?`: JSON allows them, and Rust libraries do not."""
    return text.encode(errors="replace").decode()
