"""Entities as well-nested marks in their text, for the page and the terminal."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple
from zlib import crc32

from spanlore.document import Document, Entity


class Mark(NamedTuple):
    """`pause` closes an entity's mark without its label, where an entity that it crosses has to end."""

    kind: Literal["text", "open", "close", "pause"]
    text: str = ""
    entity: Entity | None = None


def marks(document: Document) -> Iterator[Mark]:
    waiting = sorted(document.entities or (), key=lambda entity: (-entity.start, entity.end))
    edges = sorted({0, len(document.text), *(edge for entity in waiting for edge in entity.span)})
    opened: list[Entity] = []
    for start, end in pairwise(edges):
        while waiting and waiting[-1].start == start:
            opened.append(waiting.pop())
            yield Mark("open", entity=opened[-1])
        yield Mark("text", document.text[start:end])
        paused = []
        while any(entity.end == end for entity in opened):
            entity = opened.pop()
            yield Mark("close" if entity.end == end else "pause", entity=entity)
            if entity.end != end:
                paused.append(entity)
        for entity in reversed(paused):
            opened.append(entity)
            yield Mark("open", entity=entity)


def hue(label: str) -> int:
    """A colour that depends on the label alone, so it is the same in every report."""
    return crc32(label.encode(errors="replace")) * 137 % 360
