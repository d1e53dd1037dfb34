"""How a file of token rows is laid out: its separator, and which columns hold the token and the tag."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from spanlore.text.tags import OUTSIDE, Tag

DOCUMENT_MARK = "-DOCSTART-"
TAG_HEADINGS = {"tag", "tags", "label", "labels", "ner", "ner_tag", "ner_tags"}
_SEPARATORS = ("\t", " ", ",", ";")
_PREFIXED = re.compile(r"([BIESLUM])[-_](\S.*)", re.IGNORECASE)
_SPACES = re.compile(r"[ \t]+")  # not str.split: a token may hold a no-break space


@dataclass(frozen=True)
class Columns:
    separator: str
    count: int
    token: int
    tag: int
    prefixed: bool  # False for bare IO, where a tag is the label itself
    fit: float  # the share of rows whose tag is O or has a prefix

    @classmethod
    def detect(cls, lines: Sequence[str]) -> "Columns | None":
        """The layout under which most rows have a tag; None if no row has one."""
        lines = [line for line in lines if DOCUMENT_MARK not in line]
        layouts = [layout for separator in _SEPARATORS if (layout := _layout(lines, separator))]
        return max(layouts, key=lambda layout: (layout.prefixed, layout.fit), default=None)

    def split(self, line: str) -> list[str]:
        return _split(line, self.separator)

    def tag_of(self, fields: Sequence[str]) -> Tag | None:
        """The row's tag; None if this is not a token row."""
        if len(fields) != self.count or not fields[self.tag]:
            return None
        return marked_tag(fields[self.tag]) or (None if self.prefixed else ("I", fields[self.tag]))


def marked_tag(field: str) -> Tag | None:
    if field in ("O", "o"):
        return OUTSIDE
    match = _PREFIXED.fullmatch(field)
    return (match[1].upper(), match[2]) if match else None


def _split(line: str, separator: str) -> list[str]:
    if separator in ",;" or (separator == "\t" and line.startswith('"') and line.endswith('"')):
        fields = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
    elif separator == "\t" and "\t" in line.rstrip(" \t"):
        fields = re.split(r"\t[ \t]*", line)
    else:
        fields = _SPACES.split(line.strip(" \t"))
    fields = [field.strip(" ") for field in fields]
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _layout(lines: Sequence[str], separator: str) -> Columns | None:
    rows = [fields for line in lines if (fields := _split(line, separator))]
    rows = [fields for fields in rows if not fields[0].startswith("#")] or rows
    widths = Counter(len(fields) for fields in rows if len(fields) > 1 and any(map(marked_tag, fields)))
    if not widths:
        return None
    count = widths.most_common(1)[0][0]
    full = [fields for fields in rows if len(fields) == count]
    marked = [sum(marked_tag(fields[column]) is not None for fields in full) for column in range(count)]
    # A chunk column looks like tags too, and stands to the left of them.
    tag = max(range(count), key=lambda column: (min(marked[column], len(full) // 2 + 1), column))
    token, *others = (column for column in range(count) if column != tag)
    if others and all(fields[token].isdigit() for fields in full):  # a running number
        token = others[0]
    tags = [marked_tag(fields[tag]) for fields in full if fields[tag].lower() not in TAG_HEADINGS]
    with_prefix = sum(found not in (None, OUTSIDE) for found in tags)
    return Columns(separator, count, token, tag, with_prefix >= tags.count(None), marked[tag] / len(rows))
