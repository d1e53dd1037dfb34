"""Marks entities, relations and records: by what was learnt, and otherwise `negated` or `uncertain` by cues."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from spanlore.core.document import MARKS, Document, Entity, Span
from spanlore.stages.attribute_classifier import AttributeClassifier, Contexts, Markable, spans_of
from spanlore.text.cues import Cues
from spanlore.text.scopes import Scopes


class Attributes:
    """A relation or a record takes the marks of any of its spans, unless they were learnt for it.

    A value that is there stays.
    """

    def __init__(self, cues: Cues, learnt: Sequence[AttributeClassifier] = ()) -> None:
        self._scopes, self._learnt = Scopes(cues), learnt

    def __call__(self, document: Document) -> Document:
        cued = cue_marks(self._scopes, document)
        if not any(any(marks.values()) or (marks and self._learnt) for marks in cued.values()):
            return document
        contexts = Contexts(document) if self._learnt else None

        def marked(item: Any, layer: str, given: Mapping[Span, set[str]]) -> Any:
            names = marks_of(item, given)
            if contexts and (learnt := [one for one in self._learnt if one.layer == layer]):
                features, own = contexts.features(item), marks_of(item, cued[layer])
                names -= {one.name for one in learnt}
                names |= {one.name for one in learnt if one.says(features, one.name in own)}
            found = dict.fromkeys(sorted(names), True)
            return replace(item, attributes=found | dict(item.attributes)) if found else item

        entities = document.entities and [marked(e, "entities", cued["entities"]) for e in document.entities]
        settled = cued["relations"] | {e.span: set(filter(e.attributes.get, MARKS)) for e in entities or ()}
        relations = document.relations and [marked(r, "relations", settled) for r in document.relations]
        records = document.records and [marked(r, "records", cued["records"]) for r in document.records]
        return replace(document, entities=entities, relations=relations, records=records)


def cue_marks(scopes: Scopes, document: Document) -> dict[str, dict[Span, set[str]]]:
    """By layer. Records are read apart, since a long field would hide the cues that entities go by."""
    marks = scopes.marks(document)
    spans = [
        Entity(*span, "") for span in {span for record in document.records or () for span in record.spans}
    ]
    in_records = (
        scopes.marks(Document(document.text, entities=spans, sentences=document.sentences)) if spans else {}
    )
    return {"entities": marks, "relations": marks, "records": in_records}


def marks_of(item: Markable, marks: Mapping[Span, set[str]]) -> set[str]:
    return {mark for span in spans_of(item) for mark in marks[span]}
