"""Gold in which only some labels, roles or records were looked for."""

from dataclasses import replace

from spanlore.core.document import Document, Record, has_all_records, looked_for, looked_for_records
from spanlore.scoring.matching import matched, record_parts


def judged(gold: Document, predicted: Document) -> Document:
    """The prediction without what the gold is silent on."""
    return _with_judged_records(gold, _with_judged_entities(gold, predicted))


def _with_judged_entities(gold: Document, predicted: Document) -> Document:
    """Without entities of other labels, and their relations."""
    if gold.annotated_labels is None or predicted.entities is None:
        return predicted
    right = {*(gold.entities or ()), *(gold.relations or ())}
    entities = [e for e in predicted.entities if looked_for(gold, e.label) or e in right]
    unjudged = {e.span for e in predicted.entities} - {e.span for e in entities}
    relations = predicted.relations and [
        r for r in predicted.relations if r in right or unjudged.isdisjoint((r.head, r.tail))
    ]
    return replace(predicted, entities=entities, relations=relations)


def _with_judged_records(gold: Document, predicted: Document) -> Document:
    """Each record is judged by the gold's that is most like it. In partial gold, one like none is not judged."""
    if gold.records is None or not predicted.records or has_all_records(gold):
        return predicted
    partners = matched(gold.records, predicted.records, record_parts)
    judges = {guess: gold.records[number] for number, guess in partners.items()}
    records = [
        _in_annotated_roles(judges[guess], record) if guess in judges else record
        for guess, record in enumerate(predicted.records)
        if guess in judges or looked_for_records(gold, record.label)
    ]
    return replace(predicted, records=records)


def _in_annotated_roles(gold: Record, predicted: Record) -> Record:
    if (roles := gold.annotated_roles) is None:
        return predicted
    return replace(
        predicted, fields=tuple(f for f in predicted.fields if f.role in roles or f in gold.fields)
    )
