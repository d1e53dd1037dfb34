"""What labelled data holds, and the faults in it that would mislead training."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from difflib import SequenceMatcher
from itertools import combinations
from typing import Any

from spanlore import formats
from spanlore.core.document import Document, anchors, has_all_records
from spanlore.core.errors import Notices
from spanlore.core.labels import label_text
from spanlore.core.output import PathLike
from spanlore.text.layout import Layout
from spanlore.text.names import same_name_groups
from spanlore.training.related_sentences import RelatedSentences

_ENOUGH = 10
_MOST_COMPARED = 500  # labels; every pair of them is compared
_SHORTEST_SENTENCE = 5  # words; shorter ones repeat by chance


def check(
    *paths: PathLike,
    format: str | None = None,
    offsets: str | None = None,
    annotated: Sequence[str] | None = None,
    **options: Any,
) -> dict[str, Any]:
    """Counts by label, and `findings`: each has a `kind`, a `message`, a `count` and its first `places`."""
    notices, tally = Notices(), _Tally()
    for path in paths:
        for document in formats.stream(
            path, format, notices=notices, offsets=offsets, annotated=annotated, **options
        ):
            tally.add(document, notices)
    tally.related.warn(notices)
    for counts in (tally.entities, tally.relations, tally.records, tally.roles):
        for label, count in counts.most_common():
            if count < _ENOUGH:
                notices.add("few-examples", f"Labels with fewer than {_ENOUGH} examples", f"{label}: {count}")
        for first, second in _near_duplicates([label for label, _ in counts.most_common(_MOST_COMPARED)]):
            notices.add("similar-labels", "Labels that may be one", f"{first}, {second}")
    for group in same_name_groups(tally.phrases):
        places = {label: place for phrase in group for label, place in tally.phrases[phrase].items()}
        if len(places) > 1:
            ways = "; ".join(f"{label} ({place})" for label, place in places.items())
            notices.add("inconsistent", "Phrases labelled in different ways", f"{group[0]!r}: {ways}")
    return {
        "documents": tally.documents,
        "annotated": tally.annotated,
        "partly_annotated": tally.partly,
        "entities": dict(tally.entities.most_common()),
        "relations": dict(tally.relations.most_common()),
        "clusters": tally.clusters,
        "records": dict(tally.records.most_common()),
        "roles": dict(tally.roles.most_common()),
        "findings": list(map(asdict, notices)),
    }


class _Tally:
    def __init__(self) -> None:
        self.documents = self.annotated = self.partly = self.clusters = 0
        self.entities, self.relations = Counter[str](), Counter[str]()
        self.records, self.roles = Counter[str](), Counter[str]()
        self.phrases: defaultdict[str, dict[str, str]] = defaultdict(dict)
        self.related = RelatedSentences()
        self._first_places: dict[int, str] = {}

    def add(self, document: Document, notices: Notices) -> None:
        layout, place = Layout.of(document), document.place
        self.documents += 1
        if document.drafted_by is not None:
            notices.add("draft", "Drafts, which nobody has checked", place)
        self.annotated += bool(document.layers())
        self.partly += document.annotated_labels is not None or not has_all_records(document)
        self.clusters += len(document.clusters or ())
        self.relations.update(relation.label for relation in document.relations or ())
        for entity in document.entities or ():
            self.entities[entity.label] += 1
            self.phrases[" ".join(entity.text.split())].setdefault(entity.label, place)
        spans = [entity.span for entity in document.entities or ()]
        for record in document.records or ():
            self.records[record.label] += 1
            self.roles.update(field.role for field in record.fields)
            spans += dict.fromkeys(record.spans)
        for span in spans:
            words = layout.words_of(span)
            if words.start >= words.end or layout.characters(words) != span:
                where = f"{place}: {document.text[slice(*span)][:40]!r}"
                notices.add("misaligned", "Spans that begin or end inside a word", where)
        _check_pairs(document, notices)
        self.related.add(layout)
        sentences = [
            layout.text_of(s) for s in layout.sentence_ranges() if s.end - s.start >= _SHORTEST_SENTENCE
        ]
        keys = [
            hash("".join(text.casefold().split())) for text in (document.text, *sentences) if text.strip()
        ]
        if earlier := next((self._first_places[key] for key in keys if key in self._first_places), None):
            notices.add(
                "duplicate",
                "Documents that repeat another, or a sentence of it",
                f"{place} repeats {earlier}",
            )
        self._first_places.update({key: place for key in keys if key not in self._first_places})


def _check_pairs(document: Document, notices: Notices) -> None:
    known = anchors(document)
    for relation in document.relations or ():
        where = f"{document.place}: {relation.label}"
        if document.entities is not None and not known >= {relation.head, relation.tail}:
            notices.add("dangling", "Relations that point at no entity or mention", where)
        if relation.head == relation.tail:
            notices.add("self-relation", "Relations from a span to itself", where)
    mentions = Counter(mention for cluster in document.clusters or () for mention in cluster)
    for start, end in (mention for mention, count in mentions.items() if count > 1):
        where = f"{document.place}: {document.text[start:end][:40]!r}"
        notices.add("shared-mention", "Mentions in several clusters", where)


def _near_duplicates(labels: list[str]) -> Iterable[tuple[str, str]]:
    """The same words in another spelling or abbreviated (PER, person), or a slip of a letter."""
    plain = {label: re.sub(r"\W|s$", "", label_text(label, {})[0]) for label in labels}
    for first, second in combinations(labels, 2):
        likeness = SequenceMatcher(None, plain[first], plain[second])
        if likeness.quick_ratio() > 0.8:
            edits = (max(b - a, d - c) for kind, a, b, c, d in likeness.get_opcodes() if kind != "equal")
            if sum(edits) <= 2:
                yield first, second
