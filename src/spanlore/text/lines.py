"""Line ends and tabs that part two things, as in a list or a table, and not two words of wrapped prose."""

from collections.abc import Iterator
from itertools import pairwise

import regex

BULLET = regex.compile(r"\s*(?:[-*\u2022\u2013\u25aa\u25cf\u25e6]|\d{1,2}[.)])\s")
_LINE = regex.compile(r"[^\r\n\v\u2028]+")
_CELL_GAP = regex.compile(r"(?<=\S) *\t| \| ")
_SMALL_WORD = regex.compile(r"(?<!\S)\p{Ll}")
_FULL_LINE = 36  # characters


def is_running_text(line: str) -> bool:
    """Whether it reads as part of a sentence, not as a name or a heading."""
    words, small = len(line.split()), len(_SMALL_WORD.findall(line))
    is_mixed = line not in (line.lower(), line.upper())
    if is_mixed:
        return (small >= 2 and words >= 3) or (len(line) >= _FULL_LINE and (small >= 1 or words >= 7))
    return words >= 4 or len(line.encode(errors="replace")) >= _FULL_LINE + 9


def breaks_in(text: str) -> Iterator[int]:
    """Offsets at which a cell begins, or a line that goes on from no sentence."""
    yield from (gap.end() for gap in _CELL_GAP.finditer(text))
    for before, line in pairwise(_LINE.finditer(text)):
        ends = before[0].rstrip().endswith(":") or "\t" in before[0].strip() or BULLET.match(line[0])
        closes = line[0].rstrip().endswith((".", "!", "?")) and _SMALL_WORD.search(f"{before[0]} {line[0]}")
        if ends or not (closes or is_running_text(before[0]) or is_running_text(line[0])):
            yield line.start()
