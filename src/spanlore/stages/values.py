"""A record's fields get the numbers, amounts, money and dates that they spell."""

from dataclasses import replace

from spanlore.core.document import Document, Field


def with_values(document: Document) -> Document:
    """A value that a field has already stays."""
    if not document.records:
        return document
    from spanlore.text.values import Values  # a model without records is spared its patterns

    values = Values(document.text)

    def typed(field: Field) -> Field:
        value = None if field.value is not None else values.at(field.span)
        return field if value is None else replace(field, value=value)

    records = [replace(record, fields=tuple(map(typed, record.fields))) for record in document.records]
    return replace(document, records=records)
