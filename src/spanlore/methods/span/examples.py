"""Gold annotations as what each segment can teach. What none can teach is reported."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from spanlore.backends.network import Vectors
from spanlore.core.document import Span, anchors
from spanlore.core.errors import Notices, SpanloreError
from spanlore.methods.candidates import OVERLAPS, candidates, overlap_in, width_for
from spanlore.methods.gold import gold_entities, labels_in, unannotated_classes
from spanlore.methods.span.pairing import RELATION_WORDS
from spanlore.methods.span.records.gold import GoldRecords, add_records, record_inventory
from spanlore.methods.span.relation_types import joined_types, types_in
from spanlore.methods.span.segments import Segment
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.methods.span.statements import Said
from spanlore.methods.span.term_features import Listed
from spanlore.methods.trainable import Setup
from spanlore.text.layout import Layout, are_lone_sentences

_RELATION_SENTENCES = 2


@dataclass
class Example:
    """Spans are word ranges, and class 0 is "none". A layer that is `None` gives no loss."""

    segment: Segment
    unannotated: list[bool]
    entities: dict[Span, int] | None
    relations: dict[tuple[Span, Span], int] | None
    clusters: dict[Span, int] | None
    orphans: set[Span] = field(default_factory=set)  # mentions whose antecedent is out of reach
    teacher: dict[Span, Vectors] | None = None  # probabilities to learn in place of `entities`
    listed: Listed | None = None
    records: GoldRecords | None = None
    statements: dict[Span, Sequence[Said]] = field(default_factory=dict)  # about its names
    respelt_share: float = 0  # of the steps, in which its names are invented

    @property
    def subwords(self) -> int:
        return self.segment.subwords

    @property
    def sentence_count(self) -> int:
        return self.segment.sentence_count

    @property
    def is_draft(self) -> bool:
        return self.segment.layout.document.drafted_by is not None

    @property
    def is_partial(self) -> bool:
        """Whether a span that it does not label may still be an entity."""
        return self.is_draft or any(self.unannotated)

    @property
    def arguments(self) -> set[Span]:
        return {span for pair in self.relations or () for span in pair}

    @property
    def positives(self) -> set[Span]:
        return {
            *(self.entities or ()),
            *(self.clusters or ()),
            *self.arguments,
            *(self.records.spans if self.records else ()),
        }


def take_inventory(layouts: Sequence[Layout], settings: SpanSettings, setup: Setup) -> SpanInventory:
    earlier = setup.earlier if isinstance(setup.earlier, SpanInventory) else None
    entities = [gold_entities(layout, Notices()) for layout in layouts]
    relations = [(layout, *relation) for layout in layouts for relation in _relations(layout)]
    clusters = [cluster for layout in layouts for cluster in _clusters(layout)]
    spans = [
        span for group in (*entities, *clusters, *(relation[1:3] for relation in relations)) for span in group
    ]
    in_records = [
        layout.words_of(span)
        for layout in layouts
        for record in layout.document.records or ()
        for span in record.spans
    ]
    apart = (
        abs(layout.sentence_at(head.start) - layout.sentence_at(tail.start))
        for layout, head, tail, _ in relations
    )
    relation_labels = sorted({label for *_, label in relations})
    if unknown := sorted(set(settings.symmetric) - set(relation_labels)):
        raise SpanloreError(f"symmetric names {unknown[0]!r}, but the relation labels are {relation_labels}.")
    labels = labels_in(layouts)
    # An encoder's types serve one purpose: markers or letter case.
    marker = setup.marker if settings.pair_markers and labels and relations else None
    coreference = any(len(cluster) > 1 for cluster in clusters)
    checked = any(layout.document.drafted_by is None for layout in layouts)
    # Only through prompts does a model read statements or label words. For the labels alone, they are worth their
    # cost where the encoder has learnt to answer them, and where pairs do not slow training already.
    needed = setup.pretraining or bool(setup.knowledge and setup.knowledge.has_passages)
    helpful = setup.has_lm_head and not (relations or coreference or in_records)
    wanted = needed or helpful or (earlier is not None and earlier.mask is not None)
    prompts = settings.prompts and wanted and checked and len(labels) > 1 and setup.marker is not None
    return SpanInventory(
        mask=setup.marker if prompts else None,
        marker=marker,
        marks_capitals=settings.mark_capitals and setup.needs_cases and marker is None,
        labels=labels,
        max_width=settings.max_width or width_for([*spans, *in_records]),
        **record_inventory(layouts),
        overlap=max(map(overlap_in, entities), key=OVERLAPS.index),
        lone_sentences=are_lone_sentences(layouts),
        relation_labels=relation_labels,
        relation_types=joined_types(
            types_in(layout.document for layout in layouts), earlier.relation_types if earlier else {}
        ),
        relation_reach=min(_RELATION_SENTENCES, max(apart, default=0)),
        coreference=coreference,
        trust=setup.knowledge.trust(labels) if setup.knowledge else None,
        worded=prompts and (setup.pretraining or bool(earlier and earlier.worded)),
        entities_seen=sum(map(len, entities)) + (earlier.entities_seen if earlier else 0),
    )


class ExampleMaker:
    def __init__(self, settings: SpanSettings, inventory: SpanInventory, notices: Notices) -> None:
        self._settings, self._inventory, self._notices = settings, inventory, notices

    def __call__(self, layout: Layout, segments: list[Segment], listed: Listed | None) -> list[Example]:
        document, inventory = layout.document, self._inventory
        unannotated = unannotated_classes(document, inventory.labels)
        examples = [
            Example(
                segment,
                unannotated,
                entities={} if inventory.labels and document.entities is not None else None,
                relations={} if inventory.relation_labels and document.relations is not None else None,
                clusters={} if inventory.coreference and document.clusters is not None else None,
                listed=listed,
                records=GoldRecords(layout)
                if inventory.record_roles and document.records is not None
                else None,
            )
            for segment in segments
        ]
        owners = self._owners(layout, examples)
        self._add_entities(layout, owners)
        self._add_relations(layout, owners)
        self._add_clusters(layout, owners)
        add_records(
            layout, {span: e.records for span, e in owners.items() if e.records}, inventory, self._notices
        )
        return examples

    def _owners(self, layout: Layout, examples: list[Example]) -> dict[Span, Example]:
        """The example in which each annotated span is a candidate."""
        wanted = set(map(layout.words_of, layout.document.spans()))
        return {
            span: example
            for example in examples
            for window in example.segment.windows
            for span in wanted.intersection(
                map(Span._make, candidates(window, self._inventory.max_width).tolist())
            )
        }

    def _add_entities(self, layout: Layout, owners: dict[Span, Example]) -> None:
        for span, label in gold_entities(layout, self._notices).items():
            if span in owners and (entities := owners[span].entities) is not None:
                entities[span] = self._inventory.labels.index(label) + 1
            else:
                self._report(
                    "too-wide", "Entities not learnt: wider than max_width or the window", layout, span
                )

    def _add_relations(self, layout: Layout, owners: dict[Span, Example]) -> None:
        for head, tail, label in _relations(layout):
            owner, number = owners.get(head), self._inventory.relation_labels.index(label) + 1
            near = (
                abs(layout.sentence_at(head.start) - layout.sentence_at(tail.start))
                <= self._inventory.relation_reach
                and abs(head.start - tail.start) + abs(head.end - tail.end) > 0
                and abs(head.start - tail.start) <= RELATION_WORDS
            )
            if owner is None or owner.relations is None or owner is not owners.get(tail) or not near:
                self._report(
                    "relation-reach", "Relations not learnt: an argument is out of reach", layout, head
                )
            elif owner.relations.setdefault((head, tail), number) != number:
                self._report(
                    "second-relation", "Relations not learnt: the pair has another label", layout, head
                )
            elif label in self._settings.symmetric:
                owner.relations.setdefault((tail, head), number)

    def _add_clusters(self, layout: Layout, owners: dict[Span, Example]) -> None:
        for number, cluster in enumerate(_clusters(layout) if self._inventory.coreference else ()):
            learnable = []
            for mention in cluster:
                if mention not in owners or (clusters := owners[mention].clusters) is None:
                    self._report(
                        "wide-mention",
                        "Mentions not learnt: too wide, or across a sentence end",
                        layout,
                        mention,
                    )
                elif clusters.setdefault(mention, number) != number:
                    self._report(
                        "second-cluster",
                        "Mentions learnt only in the first of their clusters",
                        layout,
                        mention,
                    )
                else:
                    learnable.append(mention)
            for earlier, mention in pairwise(learnable):
                too_far = mention.start - earlier.start > self._settings.coreference_reach
                if too_far or owners[earlier] is not owners[mention]:
                    owners[mention].orphans.add(mention)
                    self._report(
                        "link-reach",
                        "Coreference links not learnt: the antecedent is out of reach",
                        layout,
                        mention,
                    )

    def _report(self, kind: str, message: str, layout: Layout, span: Span) -> None:
        self._notices.add(kind, message, f"{layout.document.place}: {layout.text_of(span)[:40]!r}")


def _relations(layout: Layout) -> Iterator[tuple[Span, Span, str]]:
    document = layout.document
    known = anchors(document)
    for relation in sorted(
        document.relations or (), key=lambda relation: (relation.head, relation.tail, relation.label)
    ):
        for span in (relation.head, relation.tail):
            if document.entities is not None and span not in known:
                raise SpanloreError(
                    f"a {relation.label!r} relation points at {span.start}-{span.end} "
                    f"({document.text[span.start : span.end][:40]!r}), which is no entity or cluster mention. "
                    "Correct the offsets, or label that span.",
                    document.place,
                )
        yield _words(layout, relation.head), _words(layout, relation.tail), relation.label


def _clusters(layout: Layout) -> list[list[Span]]:
    return sorted(
        sorted({_words(layout, mention) for mention in cluster}) for cluster in layout.document.clusters or ()
    )


def _words(layout: Layout, span: Span) -> Span:
    words = layout.words_of(span)
    if words.start >= words.end:
        raise SpanloreError(
            f"the span {span.start}-{span.end} holds no word. Correct its offsets.", layout.document.place
        )
    return words
