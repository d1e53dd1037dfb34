"""Ids from the term lists, for entities that were found or labelled earlier."""

from collections.abc import Iterator
from dataclasses import replace

from spanlore import formats
from spanlore.core.document import Document, Entity, is_linked
from spanlore.core.errors import Notices
from spanlore.core.output import PathLike
from spanlore.knowledge.base import KnowledgeBase, store_with_terms
from spanlore.knowledge.meanings import DEFAULT_ENCODER, SentenceEncoder
from spanlore.knowledge.sources import Knowledge
from spanlore.stages.links import with_links


def link(
    kb: KnowledgeBase | PathLike,
    documents: formats.Source,
    *,
    encoder: PathLike | None = None,
    spelling_only: bool = False,
    notices: Notices | None = None,
) -> Iterator[Document]:
    """The documents with links or candidates for their entities and fields, in place of any that they had. Lazy.

    `encoder` is the sentence encoder that compares meanings, unless `spelling_only`.
    """
    notices = Notices() if notices is None else notices
    sentences = None if spelling_only else SentenceEncoder.named(str(encoder or DEFAULT_ENCODER))
    knowledge = Knowledge(store_with_terms(kb), sentences=sentences)

    def relinked(document: Document) -> Document:
        if document.entities is None and document.records is None:
            notices.add(
                "no-entities", "Documents with no entities to link; `extract --kb` finds them", document.place
            )
        elif is_linked(document) or any(
            f.links is not None for r in document.records or () for f in r.fields
        ):
            notices.add("links-replaced", "Documents whose links were replaced", document.place)
        entities = document.entities and [_unlinked(entity) for entity in document.entities]
        records = document.records and [
            replace(record, fields=tuple(replace(field, links=None) for field in record.fields))
            for record in document.records
        ]
        return with_links(replace(document, entities=entities, records=records), knowledge)

    return map(relinked, formats.documents_of(documents, notices))


def _unlinked(entity: Entity) -> Entity:
    """Also without the evidence that stated its first link."""
    endings = tuple(f"#{link.id}" for link in entity.links or ())
    evidence = tuple(item for item in entity.evidence if not item.source.endswith(endings))
    return replace(entity, links=None, candidates=(), evidence=evidence)
