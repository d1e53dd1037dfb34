"""Every entity and field gets its ids in the term lists."""

from collections.abc import Collection
from dataclasses import replace

from spanlore.core.document import Document
from spanlore.knowledge.sources import Knowledge


def with_links(document: Document, knowledge: Knowledge, labels: Collection[str] = ()) -> Document:
    """Links that it has already stay. `labels` are the model's, which tell a wrong label from an unknown one."""
    linker = knowledge.linker if document.entities or document.records else None
    if linker and document.entities:
        document = replace(document, entities=linker.linked(document, labels))
    if linker and document.records:
        document = replace(document, records=linker.linked_records(document))
    return document
