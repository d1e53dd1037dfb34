"""Data that was labelled before a kind of record or a role existed says nothing of it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from spanlore.core.document import Document, Record

Roles = Mapping[str, Collection[str]]  # by a record's label


def roles_in(documents: Iterable[Document], *others: Roles) -> dict[str, set[str]]:
    """Those that the documents have or looked for, and those of the `others`."""
    roles: dict[str, set[str]] = {}
    for record in (record for document in documents for record in document.records or ()):
        roles.setdefault(record.label, set()).update(field.role for field in record.fields)
        roles[record.label].update(record.annotated_roles or ())
    for label, theirs in (item for other in others for item in other.items()):
        roles.setdefault(label, set()).update(theirs)
    return roles


def with_annotated_records(document: Document, known: Roles, every: Roles) -> Document:
    """Of `every` label and role, only the `known` were looked for, unless the document says which were."""
    if document.records is None:
        return document

    def narrowed(record: Record) -> Record:
        roles = set(known.get(record.label, ()))
        if record.annotated_roles is not None or roles.issuperset(every.get(record.label, ())):
            return record
        return replace(record, annotated_roles=tuple(sorted(roles)))

    labels = document.annotated_record_labels
    if labels is None and not every.keys() <= known.keys():
        labels = list(known)
    return replace(document, records=list(map(narrowed, document.records)), annotated_record_labels=labels)


def with_known_records(document: Document, known: Roles) -> Document:
    """Without the records and fields of other labels and roles, which then count as not looked for."""
    if document.records is None:
        return document

    def narrowed(record: Record) -> Record:
        roles, given = known[record.label], record.annotated_roles
        return replace(
            record,
            fields=tuple(field for field in record.fields if field.role in roles),
            annotated_roles=tuple(role for role in roles if given is None or role in given),
        )

    given = document.annotated_record_labels
    return replace(
        document,
        records=[narrowed(record) for record in document.records if record.label in known],
        annotated_record_labels=[label for label in known if given is None or label in given],
    )
