"""The documents that a run learns from."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from spanlore import formats
from spanlore.core.document import LAYERS, Document, anchors, as_gold, looked_for, with_annotated
from spanlore.core.errors import Notices, SpanloreError
from spanlore.methods.catalogue import Kind
from spanlore.methods.gold import labels_in
from spanlore.model.model import Model
from spanlore.text.layout import Layout
from spanlore.training.annotated_records import Roles, roles_in, with_annotated_records

_REPLAYED_A_LABEL = 5


def labelled(
    source: formats.Source,
    layers: Sequence[str],
    notices: Notices,
    all_empty: bool = False,
    drafts: bool = False,
) -> list[Layout]:
    """The documents that annotate one of a method's `layers`."""
    layouts, where, has_records = [], "", False
    for document in formats.documents_of(source, notices):
        where = where or document.origin
        layout = Layout.of(document if drafts else as_gold(document))
        if not layout.words:
            notices.add("blank", "Blank documents skipped", document.place)
        elif all(getattr(document, layer) is None for layer in layers):
            notices.add("unannotated", "Documents skipped because they are not annotated", document.place)
        else:
            layouts.append(layout)
        if any(getattr(document, layer) for layer in LAYERS.keys() - layers):
            message = "Documents whose relations, clusters or records this method ignores"
            notices.add("other-layers", message, document.place)
        has_records |= bool(document.records)
    spellings: dict[str, str] = {}
    for label in labels_in(layouts):
        if (first := spellings.setdefault(label.casefold(), label)) != label:
            notices.add("label-case", "Labels that differ only in case, learnt as two", f"{first}, {label}")
    if not any(all_empty or getattr(layout.document, layer) for layout in layouts for layer in layers):
        if has_records:
            raise SpanloreError(
                "only the span method learns records. Leave --method and --preset out.", where
            )
        raise SpanloreError(
            'found no labelled entities. Give JSONL with "entities" or "records", or tagged CoNLL columns.',
            where,
        )
    return layouts


def drafted(source: formats.Source, kind: Kind, checked: Sequence[Layout], notices: Notices) -> list[Layout]:
    """All marked as drafts, and without those whose text has been checked."""
    if not kind.learns_from_drafts:
        raise SpanloreError("only the span method learns from drafts. Leave --method and --preset out.")
    layouts = labelled(source, kind.build.layers, notices, drafts=True)
    done = {layout.document.text for layout in checked}
    labels = labels_in(layouts)

    def as_draft(layout: Layout) -> Layout:
        document = with_annotated(layout.document, labels)
        return replace(layout, document=replace(document, drafted_by=document.drafted_by or ()))

    return [as_draft(layout) for layout in layouts if layout.document.text not in done]


def sampled(corpora: Sequence[list[Layout]], count: int, seed: int) -> list[list[Layout]]:
    """`count` documents in all, each left in its own corpus."""
    layouts = list(chain(*corpora))
    chosen = set(map(id, random.Random(seed).sample(layouts, min(count, len(layouts)))))
    drawn = [kept for corpus in corpora if (kept := [layout for layout in corpus if id(layout) in chosen])]
    if labels_in(layouts) and not labels_in(list(chain(*drawn))):
        raise SpanloreError(f"the {count} sampled documents have no entities. Give a larger --sample.")
    if not any(next(layout.document.spans(), None) for layout in chain(*drawn)) and layouts:
        raise SpanloreError(f"the {count} sampled documents have no annotations. Give a larger --sample.")
    return drawn


def with_annotated_labels(corpus: list[Layout], labels: Iterable[str]) -> list[Layout]:
    """A corpus that lacks some of a model's `labels` did not look for them."""
    present = labels_in(corpus)
    if set(labels) <= set(present):
        return corpus
    return [replace(layout, document=with_annotated(layout.document, present)) for layout in corpus]


def with_annotated_roles(corpus: list[Layout], every: Roles) -> list[Layout]:
    """The same for the labels and roles of records."""
    present = roles_in(layout.document for layout in corpus)
    if present == every:
        return corpus
    return [replace(it, document=with_annotated_records(it.document, present, every)) for it in corpus]


def filled_in(layouts: list[Layout], model: Model) -> list[Layout]:
    """With the model's own entities of the labels that a document did not look for, and their relations.

    Learning from these keeps a model from drifting. They are guesses, and are never stored as examples.
    """
    labels, result = set(model.inventory.labels), list(layouts)
    partial = [
        n
        for n, layout in enumerate(layouts)
        if not all(looked_for(layout.document, label) for label in labels)
    ]
    for number, found in zip(partial, model.annotate(layouts[n].document for n in partial), strict=True):
        document = layouts[number].document
        gold = document.entities or ()
        taken = {at for entity in gold for at in range(*entity.span)}
        guesses = [
            e
            for e in found.entities or ()
            if not looked_for(document, e.label) and taken.isdisjoint(range(*e.span))
        ]
        guessed = {entity.span for entity in guesses}
        known = guessed | anchors(document)
        relations = [
            r for r in found.relations or () if known >= {r.head, r.tail} and guessed & {r.head, r.tail}
        ]
        document = replace(
            document,
            entities=None if document.entities is None else [*gold, *guesses],
            relations=None if document.relations is None else [*document.relations, *relations],
            annotated_labels=[*labels, *(document.annotated_labels or ())],
        )
        result[number] = replace(layouts[number], document=document)
    return result


def replayed(examples: Iterable[Document], count: int) -> list[Layout]:
    """About `count` of the examples, with some of each label and role."""
    examples = list(examples)
    random.Random(0).shuffle(examples)
    by_label: dict[str, list[int]] = {}
    for number, document in enumerate(examples):
        labels = [e.label for e in document.entities or ()] + [r.label for r in document.relations or ()]
        for label, roles in roles_in([document]).items():
            labels += [label, *(f"{label}: {role}" for role in roles)]
        for label in labels:
            by_label.setdefault(label, []).append(number)
    chosen = {
        *range(min(count, len(examples))),
        *chain(*(numbers[:_REPLAYED_A_LABEL] for numbers in by_label.values())),
    }
    return [Layout.of(examples[number]) for number in sorted(chosen)]
