"""What a document can have that a format may be unable to hold."""

from collections.abc import Collection, Iterable, Iterator

from spanlore.core.document import LAYERS, Document, has_all_records
from spanlore.core.errors import Notices
from spanlore.core.links import is_certain

_NAMES = {
    **{layer: layer for layer in LAYERS},
    "id": "id",
    "keys": "other keys",
    "scores": "scores and evidence",
    "attributes": "attributes",
    "links": "links",
    "link-sources": "links' sources",
    "candidates": "candidates",
    "annotated": "annotated_labels; read them back with --annotated",
    "partial": "marks of what was not annotated, so that their records look complete",
    "values": "typed values",
}
EVERYTHING = frozenset(_NAMES)


def with_losses_noted(
    documents: Iterable[Document], held: Collection[str], notices: Notices
) -> Iterator[Document]:
    for document in documents:
        for part, has_it in _parts(document, "records" in held).items():
            if has_it and part not in held:
                notices.add(f"{part}-lost", f"Documents written without their {_NAMES[part]}", document.place)
        yield document


def _parts(document: Document, holds_records: bool) -> dict[str, bool]:
    entities, relations = document.entities or (), document.relations or ()
    records = (document.records or ()) if holds_records else ()  # their loss covers that of their parts
    fields = [field for record in records for field in record.fields]
    links = [link for items in (entities, fields) for item in items for link in item.links or ()]
    return {name: bool(layer) for name, layer in document.layers().items()} | {
        "id": document.id is not None,
        "keys": bool(document.extra),
        "scores": any(
            item.score is not None
            for items in (entities, relations, records, fields, links)
            for item in items
        ),
        "attributes": any(item.attributes for items in (entities, relations, records) for item in items),
        "links": bool(links),
        "link-sources": any(link.source for link in links),
        "candidates": any(entity.candidates for entity in entities) or not all(map(is_certain, links)),
        "annotated": document.annotated_labels is not None and document.drafted_by is None,
        "partial": holds_records and not has_all_records(document),
        "values": any(field.value for field in fields),
    }
