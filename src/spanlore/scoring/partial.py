"""Gold in which only some labels were looked for."""

from dataclasses import replace

from spanlore.core.document import Document, looked_for


def judged(gold: Document, predicted: Document) -> Document:
    """The prediction without what the gold is silent on: entities of other labels, and their relations."""
    if gold.annotated_labels is None or predicted.entities is None:
        return predicted
    right = {*(gold.entities or ()), *(gold.relations or ())}
    entities = [e for e in predicted.entities if looked_for(gold, e.label) or e in right]
    unjudged = {e.span for e in predicted.entities} - {e.span for e in entities}
    relations = predicted.relations and [
        r for r in predicted.relations if r in right or unjudged.isdisjoint((r.head, r.tail))
    ]
    return replace(predicted, entities=entities, relations=relations)
