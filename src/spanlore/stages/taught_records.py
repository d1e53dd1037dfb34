"""The records of taught text, laid over those that a document has."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spanlore.core.document import Document, Record, looked_for_records
from spanlore.scoring.matching import matched, record_parts
from spanlore.stages.taught_text import Match
from spanlore.text.layout import Layout


class TaughtRecords:
    """Of `masked` documents. A sentence that holds only part of a taught record overrules no other."""

    def __init__(self, documents: Iterable[Document]) -> None:
        self._by_word = {id(d): _by_word(d) for d in documents if d.records is not None}

    def over(self, layout: Layout, matches: Sequence[Match]) -> Sequence[Record] | None:
        """`matches` go from the most binding to the least."""
        matches = [match for match in matches if id(match.unit.layout.document) in self._by_word]
        if not matches:
            return layout.document.records
        at_word = defaultdict[int, list[Record]](list)

        def place(records: Iterable[Record]) -> None:
            for record in records:
                at_word[layout.words_of(record.anchor).start].append(record)

        place(layout.document.records or ())
        for match in reversed(matches):
            place(self._laid_over([r for word in range(*match.words) for r in at_word.pop(word, ())], match))
        return list(dict.fromkeys(record for word in sorted(at_word) for record in at_word[word]))

    def _laid_over(self, old: Sequence[Record], match: Match) -> Iterator[Record]:
        unit, gold = match.unit, match.unit.layout.document
        by_word, there = self._by_word[id(gold)], unit.layout.characters(unit.words)
        touched = dict.fromkeys(record for word in range(*unit.words) for record in by_word.get(word, ()))
        taught = [_as_certain(record, match) for record in touched if there.contains(record.extent)]
        partners = matched(taught, old, record_parts)
        for number, record in enumerate(taught):
            yield _completed(record, old[partners[number]]) if number in partners else record
        replaced, is_whole = set(partners.values()), len(taught) == len(touched)
        for number, record in enumerate(old):
            if number not in replaced and not (is_whole and looked_for_records(gold, record.label)):
                yield record


def _by_word(document: Document) -> dict[int, list[Record]]:
    layout, result = Layout.of(document), defaultdict[int, list[Record]](list)
    for record in document.records or ():
        words = list(map(layout.words_of, record.spans))
        for first, _ in words if all(start < end for start, end in words) else ():
            result[first].append(record)
    return result


def _as_certain(record: Record, match: Match) -> Record:
    fields = []
    for field in record.fields:
        start, end = match.moved(field.span)
        links = field.links and tuple(replace(link, score=1.0) for link in field.links)
        fields.append(replace(field, start=start, end=end, score=1.0, links=links))
    return replace(record, anchor=match.moved(record.anchor), fields=tuple(fields), score=1.0)


def _completed(taught: Record, old: Record) -> Record:
    """With what the `old` record has in the roles and attributes that the taught one is silent on."""
    taught = replace(taught, attributes={**old.attributes, **taught.attributes})
    if (roles := taught.annotated_roles) is None:
        return taught
    kept = (
        field
        for field in old.fields
        if field.role not in roles
        and not any(own.role == field.role and own.span.overlaps(field.span) for own in taught.fields)
    )
    known = None if old.annotated_roles is None else tuple(sorted({*roles, *old.annotated_roles}))
    return replace(taught, fields=(*taught.fields, *kept), annotated_roles=known)
