"""Several models' predictions as one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any

from spanlore import formats
from spanlore.core.document import Document, Entity, Field, Link, Record, looked_for, text_order
from spanlore.core.errors import Notices, SpanloreError
from spanlore.scoring import aligned
from spanlore.scoring.matching import matched, record_parts


def vote(*predictions: formats.Source) -> Iterator[Document]:
    """The entities, records and fields that more than half of the predictions have, scored by their share.

    A vote that a draft takes part in is a draft. A label counts as looked for if most predictions looked for it.
    """
    if len(predictions) < 2:
        raise SpanloreError("a vote needs two or more predictions of the same documents.")
    for documents in aligned(*(formats.documents_of(source, Notices()) for source in predictions)):
        votes = defaultdict[Entity, list[Entity]](list)
        for document in documents:
            for entity in document.entities or ():
                votes[entity].append(entity)
        winners = [
            replace(_with_agreed_links(copies), score=len(copies) / len(documents))
            for copies in votes.values()
            if 2 * len(copies) > len(documents)
        ]
        drafts = [document.drafted_by for document in documents if document.drafted_by is not None]
        with_records = sum(document.records is not None for document in documents)
        has_entities = not with_records or any(document.entities is not None for document in documents)
        yield replace(
            documents[0].unannotated(),
            entities=sorted(winners, key=text_order) if has_entities else None,
            annotated_labels=_looked_for_by_most(documents) if has_entities else None,
            records=_agreed_records(documents) if 2 * with_records > len(documents) else None,
            drafted_by=tuple(dict.fromkeys(name for names in drafts for name in names)) if drafts else None,
        )


def _agreed_records(documents: Sequence[Document]) -> list[Record]:
    """Models often differ on an anchor or a field, so the records that are most alike count as one."""
    groups: list[list[Record]] = []
    for records in (document.records or () for document in documents):
        partners = matched(
            [[record] for record in records], groups, lambda group: set().union(*map(record_parts, group))
        )
        for number, record in enumerate(records):
            if number in partners:
                groups[partners[number]].append(record)
            else:
                groups.append([record])
    agreed = (_agreed_record(group, len(documents)) for group in groups if 2 * len(group) > len(documents))
    return sorted(agreed, key=lambda record: (record.anchor, record.label))


def _agreed_record(copies: Sequence[Record], voters: int) -> Record:
    votes = defaultdict[Field, list[Field]](list)
    for field in (field for record in copies for field in record.fields):
        votes[field].append(field)

    def by_most(values: Sequence[Any], among: int) -> list[Any]:
        return [value for at, value in enumerate(values) if 2 * values[at:].count(value) > among]

    fields = []
    for field, same in votes.items():
        if 2 * len(same) > voters:
            linked = [copy.links for copy in same if copy.links is not None]
            links = tuple(dict.fromkeys(by_most([*chain(*linked)], len(linked)))) if linked else None
            fields.append(replace(field, score=len(same) / voters, links=links))
    anchor = Counter(record.anchor for record in copies).most_common(1)[0][0]
    attributes = by_most([item for record in copies for item in record.attributes.items()], len(copies))
    return Record(copies[0].label, anchor, tuple(fields), len(copies) / voters, dict(attributes))


def _with_agreed_links(copies: Sequence[Entity]) -> Entity:
    """A link holds if most of those who looked for one gave it. The others are candidates."""
    linked = [entity for entity in copies if entity.links is not None]
    given = [link for entity in linked for link in entity.links or ()]
    votes = Counter((link.source, link.id) for link in given)
    terms: dict[tuple[str | None, str], Link] = {}
    for link in (*given, *(guess for entity in copies for guess in entity.candidates)):
        terms.setdefault((link.source, link.id), link)
    links = tuple(terms.pop(key) for key, count in votes.items() if 2 * count > len(linked))
    return replace(copies[0], links=links if linked else None, candidates=tuple(terms.values()))


def _looked_for_by_most(documents: Sequence[Document]) -> list[str] | None:
    """`None` stands for every label."""
    voters = [document for document in documents if document.entities is not None]
    if 2 * sum(voter.annotated_labels is None for voter in voters) > len(documents):
        return None
    named = {label for voter in voters for label in voter.annotated_labels or ()}
    return [label for label in named if 2 * sum(looked_for(v, label) for v in voters) > len(documents)]
