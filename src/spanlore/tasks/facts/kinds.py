"""The kinds of merged table: what each takes from a document, and its columns."""

import json
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from spanlore.core.document import Document, Entity, Relation
from spanlore.formats.tables.quotes import Quotes
from spanlore.formats.tables.result_rows import candidate_columns
from spanlore.text.words import without_surrogates

Place = tuple[
    tuple[int, int], str | None
]  # a span and its entity's label, or `None` for a relation's argument
Numbers = Mapping[Place, int]  # of names
# Mentions with the same head, label and tail make one row. Last come the values of the kind's `place`.
Mention = tuple[Entity | Relation, tuple[int, str, int], str, tuple[Any, ...]]


class Kind(NamedTuple):
    """`place` names what is kept of a mention besides its sentence, and `offsets` is SQL that shows where it is.

    `columns` gives each column's SQL, on a group `g` with its head `h` and tail `t`. With `counts_negated`, a negated
    mention counts as any other.
    """

    mentions: Callable[[Document, Numbers, Quotes], Iterator[Mention]]
    place: tuple[str, ...]
    offsets: str
    columns: dict[str, str]
    counts_negated: bool


def _relations(document: Document, numbers: Numbers, quotes: Quotes) -> Iterator[Mention]:
    for relation in document.relations or ():
        head, tail = relation.head, relation.tail
        key = numbers[head, None], without_surrogates(relation.label), numbers[tail, None]
        yield relation, key, quotes.sentence(head, tail), (quotes.text(head), quotes.text(tail), *head, *tail)


def _things(document: Document, numbers: Numbers, quotes: Quotes) -> Iterator[Mention]:
    """A thing is a head without a tail."""
    for entity in document.entities or ():
        span, optional = entity.span, {"page": entity.page} if entity.page else {}
        if entity.links or entity.candidates:
            optional |= {
                name: value for name, value in candidate_columns(entity).items() if value is not None
            }
        place = quotes.text(span), *span, json.dumps(optional) if optional else ""
        yield entity, (numbers[span, entity.label], "", 0), quotes.sentence(span), place


OPTIONAL = "optional"  # in a place: further keys, as JSON
COUNTS = {name: f"g.{name}" for name in ("documents", "mentions", "negated", "checked", "score", "evidence")}
_RELATION_COLUMNS = {
    **{"head": "h.text", "head_id": "nullif(h.id, '')", "relation": "g.label"},
    **{"tail": "t.text", "tail_id": "nullif(t.id, '')", **COUNTS},
    **{"head_label": "h.label", "tail_label": "t.label"},
    **{"head_source": "nullif(h.source, '')", "tail_source": "nullif(t.source, '')"},
}
_THING_COLUMNS = {
    **{"name": "h.text", "id": "nullif(h.id, '')", "label": "h.label"},
    **{**COUNTS, "link_source": "nullif(h.source, '')"},
}
KINDS = {  # the richest first
    "relations": Kind(
        _relations,
        ("head_text", "tail_text", "head_start", "head_end", "tail_start", "tail_end"),
        "head_start || '-' || head_end || ', ' || tail_start || '-' || tail_end",
        _RELATION_COLUMNS,
        counts_negated=False,
    ),
    "things": Kind(
        _things,
        ("text", "start", "end", OPTIONAL),
        "start || '-' || [end]",
        _THING_COLUMNS,
        counts_negated=True,
    ),
}
