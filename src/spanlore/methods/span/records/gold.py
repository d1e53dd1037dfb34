"""Gold records as what each segment can teach. What none can teach is reported."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from spanlore.backends.network import Indices
from spanlore.core.document import Record, Span
from spanlore.core.errors import Notices
from spanlore.methods.span.records.pairs import FIELD_SENTENCES, reach_of
from spanlore.methods.span.settings import SpanInventory
from spanlore.text.layout import Layout

_ODD_SHARE = (
    0.01  # of fields, that may lie further away or repeat a role without changing the model for the rest
)


class GoldRecord(NamedTuple):
    """Class 0 of `label` is "none". A role that is not `complete` may have fields that nobody marked."""

    label: int
    fields: set[tuple[Span, int]]
    complete: set[int]


@dataclass
class GoldRecords:
    """Those of one segment, by their anchors' words."""

    layout: Layout
    by_anchor: dict[Span, GoldRecord] = field(default_factory=dict)

    @property
    def spans(self) -> set[Span]:
        return {*self.by_anchor, *(span for record in self.by_anchor.values() for span, _ in record.fields)}

    def judged(self, spans: Indices) -> NDArray[np.bool_]:
        """Which spans are known to be an anchor or none. Whoever filled in a row read the sentences of its fields."""
        if not self.layout.document.partial_records:
            return np.ones(len(spans), bool)
        read = {self.layout.sentence_at(span.start) for span in self.spans}
        return np.array([self.layout.sentence_at(start) in read for start in spans[:, 0].tolist()], bool)


def record_inventory(layouts: Sequence[Layout]) -> dict[str, Any]:
    roles, used, repeated, apart = defaultdict[str, set[str]](set), Counter[str](), Counter[str](), []
    for layout in layouts:
        for record in layout.document.records or ():
            counts = Counter(found.role for found in record.fields)
            roles[record.label].update(counts)
            used.update(counts.keys())
            repeated.update(role for role, count in counts.items() if count > 1)
            anchor, *fields = (layout.sentence_at(layout.words_of(span).start) for span in record.spans)
            apart += [abs(sentence - anchor) for sentence in fields]
    return {
        "record_roles": {label: sorted(roles[label]) for label in sorted(roles)},
        "records_seen": sum(len(layout.document.records or ()) for layout in layouts),
        "record_reach": min(FIELD_SENTENCES, sorted(apart)[-1 - int(_ODD_SHARE * len(apart))])
        if apart
        else 0,
        "single_roles": sorted(role for role in used if repeated[role] <= _ODD_SHARE * used[role]),
    }


def add_records(
    layout: Layout, owners: Mapping[Span, GoldRecords], inventory: SpanInventory, notices: Notices
) -> None:
    """`owners` has, for each annotated span that is a candidate, the segment in which it is one."""
    labels, roles = list(inventory.record_roles), inventory.roles

    def report(kind: str, message: str, span: Span) -> None:
        notices.add(kind, message, f"{layout.document.place}: {layout.document.text[slice(*span)][:40]!r}")

    for record in (layout.document.records or ()) if labels else ():
        anchor = layout.words_of(record.anchor)
        if anchor not in owners:
            report(
                "wide-anchor",
                "Records not learnt: the anchor is too wide, or crosses a sentence end",
                record.anchor,
            )
            continue
        new = GoldRecord(labels.index(record.label) + 1, set(), _complete_roles(record, inventory))
        gold = owners[anchor].by_anchor.setdefault(anchor, new)
        if gold is not new:
            report(
                "shared-anchor", "Records learnt as one with another that has the same anchor", record.anchor
            )
            gold.complete.intersection_update(new.complete)
        for found in record.fields:
            span = layout.words_of(found.span)
            in_reach = span.start in range(*reach_of(layout, anchor, inventory.record_reach))
            if in_reach and owners.get(span) is owners[anchor]:
                gold.fields.add((span, roles.index(found.role)))
            else:
                report("field-reach", "Fields not learnt: too wide, or too far from the anchor", found.span)


def _complete_roles(record: Record, inventory: SpanInventory) -> set[int]:
    known = inventory.record_roles[record.label] if record.annotated_roles is None else record.annotated_roles
    return {at for at, role in enumerate(inventory.roles) if role in known}
