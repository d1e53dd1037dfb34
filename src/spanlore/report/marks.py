"""Entities and mentions as well-nested marks in their text, for the page and the terminal."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple
from zlib import crc32

from spanlore.core.document import Document, Entity, Span, anchors


class Marked(NamedTuple):
    """An entity, a mention of a cluster (numbered from 1), or both; or else a span of a relation or a record."""

    span: Span
    entity: Entity | None
    cluster: int | None


class Mark(NamedTuple):
    """`pause` closes a mark without its label, where one that it crosses has to end."""

    kind: Literal["text", "open", "close", "pause"]
    text: str = ""
    item: Marked | None = None


def marks(document: Document) -> Iterator[Mark]:
    waiting = sorted(_items(document), key=lambda item: (-item.span.start, item.span.end))
    edges = sorted({0, len(document.text), *(edge for item in waiting for edge in item.span)})
    opened: list[Marked] = []
    for start, end in pairwise(edges):
        while waiting and waiting[-1].span.start == start:
            opened.append(waiting.pop())
            yield Mark("open", item=opened[-1])
        yield Mark("text", document.text[start:end])
        paused = []
        while any(item.span.end == end for item in opened):
            item = opened.pop()
            yield Mark("close" if item.span.end == end else "pause", item=item)
            if item.span.end != end:
                paused.append(item)
        for item in reversed(paused):
            opened.append(item)
            yield Mark("open", item=item)


def hue(label: str) -> int:
    """A colour that depends on the label alone, so it is the same in every document."""
    return crc32(label.encode(errors="replace")) * 137 % 360


def _items(document: Document) -> list[Marked]:
    numbers = {
        span: number for number, cluster in enumerate(document.clusters or (), start=1) for span in cluster
    }
    entities = [
        Marked(entity.span, entity, numbers.pop(entity.span, None)) for entity in document.entities or ()
    ]
    ends = {end for relation in document.relations or () for end in (relation.head, relation.tail)}
    ends.update(span for record in document.records or () for span in record.spans)
    return [
        *entities,
        *(Marked(span, None, numbers.get(span)) for span in (*numbers, *sorted(ends - anchors(document)))),
    ]
