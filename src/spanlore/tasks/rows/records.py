"""One document's placed rows as records, with a count of what stays not annotated."""

from collections.abc import Iterator, Sequence

from spanlore.core.document import Field, Record, Span
from spanlore.core.errors import Notices
from spanlore.formats.tables.record_rows import AS_ROLE
from spanlore.tasks.rows.columns import Columns
from spanlore.tasks.rows.found import Found
from spanlore.tasks.rows.nearness import Placed


def records_of(
    rows: Sequence[Placed], columns: Columns, ranked: dict[str, list[str]], complete: bool, notices: Notices
) -> tuple[list[Record], bool]:
    """The records, and whether every row gave one."""
    records = []
    anchors: set[tuple[str, Span]] = set()
    fields_seen, has_all = set(), True
    for row, places in rows:
        known = tuple(_known_roles(row, columns, complete, notices))
        roles = None if complete and len(known) == len(columns.roles) else known
        label = columns.label_of(row)
        if label is None or not places:
            reason = "they have no label" if label is None else "none of their values was found"
            notices.add(
                "no-label" if label is None else "unplaced", f"Rows left out because {reason}", row.where
            )
            has_all = False
            continue
        fields = sorted((span, role) for role in columns.roles for span in places.get(role, ()))
        if (key := (label, *fields, *places.get(columns.anchor or "", ()))) in fields_seen:
            notices.add("repeated-row", "Repeated rows counted once", row.where)
            continue
        fields_seen.add(key)
        spans = [span for role in ranked[label] for span in places.get(role, ())]
        # Two rows may share a trigger. Rows that share a field are told apart by another.
        is_trigger = columns.anchor in places and columns.anchor not in columns.roles
        anchor = next((span for span in spans if is_trigger or (label, span) not in anchors), spans[0])
        anchor = given if (given := columns.given_anchor(row)) and given in spans else anchor
        anchors.add((label, anchor))
        attributes = columns.attributes_of(row, complete)
        placed = tuple(Field(role.removesuffix(AS_ROLE), *span) for span, role in fields)
        records.append(Record(label, anchor, placed, attributes=attributes, annotated_roles=roles))
    return sorted(records, key=lambda record: record.anchor), has_all


def _known_roles(row: Found, columns: Columns, complete: bool, notices: Notices) -> Iterator[str]:
    for heading in sorted({*columns.roles, columns.anchor or columns.roles[0]}):
        values = row.values.get(heading, [])
        missing = [value.text for value in values if not value.places]
        for text in missing:
            message = "Values not found in their document, left as not annotated"
            notices.add("not-found", message, f"{row.where}, {heading}: {text[:60]!r}")
        if not values and not complete:
            message = "Empty cells, left as not annotated (--complete takes them for none)"
            notices.add("empty-cell", message, f"{row.where}, {heading}")
        elif not missing and heading in row.cells and heading in columns.roles:
            yield heading.removesuffix(AS_ROLE)
