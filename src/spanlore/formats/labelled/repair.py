"""Small faults in annotations that have one sensible mend."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, TypeVar

from spanlore.core.document import Document, Span, looked_for
from spanlore.core.errors import Notices, SpanloreError
from spanlore.text.words import widen_to_graphemes

T = TypeVar("T", bound=Hashable)


def repaired(document: Document, notices: Notices) -> Document:
    """Trim white space off spans, widen them to whole graphemes, and merge repeats."""

    def mend(span: Span) -> Span:
        covered = document.text[span.start : span.end]
        if covered.isspace():
            raise SpanloreError(
                f"the span {span.start}-{span.end} covers only white space. Correct its offsets.",
                document.place,
            )
        start = span.end - len(covered.lstrip())
        trimmed = Span(start, start + len(covered.strip()))
        whole = widen_to_graphemes(document.text, trimmed)
        if trimmed != span:
            notices.add("trimmed", "Spans trimmed of white space", document.place)
        if whole != trimmed:
            notices.add("widened", "Spans widened to whole characters", document.place)
        return whole

    def once_each(annotations: Iterable[T]) -> list[T]:
        listed = list(annotations)
        unique = list(dict.fromkeys(listed))
        for _ in range(len(listed) - len(unique)):
            notices.add("repeated", "Repeated annotations counted once", document.place)
        return unique

    unsought = {entity.label for entity in document.entities or () if not looked_for(document, entity.label)}
    for label in sorted(unsought) if document.annotated_labels else ():
        message = "Labels that a document has, though they are not among those annotated in it"
        notices.add("not-annotated", message, f"{document.place}: {label}")
    if not any(document.layers().values()) or _needs_no_repair(document):
        return document
    mended = document.mapped(mend)
    layers: dict[str, Any] = {name: once_each(layer) for name, layer in mended.layers().items()}
    layers["clusters"] = mended.clusters and [once_each(cluster) for cluster in mended.clusters]
    layers["records"] = mended.records and [
        replace(record, fields=tuple(once_each(record.fields))) for record in layers["records"]
    ]
    return replace(mended, **layers)


def _needs_no_repair(document: Document) -> bool:
    """A quick look at entities and relations, since rebuilding them is most of the time of reading."""
    if document.clusters or document.records:
        return False
    text, entities, relations = document.text, document.entities or (), document.relations or ()
    labelled = {(entity.start, entity.end, entity.label) for entity in entities}
    related = {(relation.head, relation.tail, relation.label) for relation in relations}
    if len(labelled) < len(entities) or len(related) < len(relations):
        return False
    spans = {key[:2] for key in labelled}.union(*(key[:2] for key in related))
    if any(text[start].isspace() or text[end - 1].isspace() for start, end in spans):
        return False
    return text.isascii() or all(widen_to_graphemes(text, Span(*span)) == span for span in spans)
