"""The documents that a run learns from."""

import random
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

from spanlore import formats
from spanlore.core.errors import Notices, SpanloreError
from spanlore.methods.gold import labels_in
from spanlore.model.extractor import Extractor
from spanlore.text.layout import Layout

_LEAST_REPLAYED = 100
_REPLAYED_A_LABEL = 5


def labelled(
    source: formats.Source, layers: Sequence[str], notices: Notices, all_empty: bool = False
) -> list[Layout]:
    """The documents that annotate one of a method's `layers`."""
    layouts, where = [], ""
    for document in formats.documents_of(source, notices):
        where = where or document.origin
        layout = Layout.of(document)
        if not layout.words:
            notices.add("blank", "Blank documents skipped", document.place)
        elif all(getattr(document, layer) is None for layer in layers):
            notices.add("unannotated", "Documents skipped because they are not annotated", document.place)
        else:
            layouts.append(layout)
        if any(getattr(document, layer) for layer in {"relations", "clusters"}.difference(layers)):
            notices.add(
                "other-layers", "Documents whose relations or clusters this method ignores", document.place
            )
    spellings: dict[str, str] = {}
    for label in labels_in(layouts):
        if (first := spellings.setdefault(label.casefold(), label)) != label:
            notices.add("label-case", "Labels that differ only in case, learnt as two", f"{first}, {label}")
    if not any(all_empty or getattr(layout.document, layer) for layout in layouts for layer in layers):
        raise SpanloreError(
            'found no labelled entities. Give JSONL with "entities", or tagged CoNLL columns.', where
        )
    return layouts


def sampled(corpora: Sequence[list[Layout]], count: int, seed: int) -> list[list[Layout]]:
    """`count` documents in all, each left in its own corpus."""
    layouts = list(chain(*corpora))
    chosen = set(map(id, random.Random(seed).sample(layouts, min(count, len(layouts)))))
    drawn = [own for corpus in corpora if (own := [layout for layout in corpus if id(layout) in chosen])]
    if labels_in(layouts) and not labels_in(list(chain(*drawn))):
        raise SpanloreError(f"the {count} sampled documents have no entities. Give a larger --sample.")
    return drawn


def with_earlier_labels(corpora: Sequence[list[Layout]], base: Extractor) -> list[list[Layout]]:
    """So that `base`'s labels are not forgotten: it fills in those a corpus lacks, and its examples are replayed."""
    filled = [filled_in(corpus, base, set(base.labels) - set(labels_in(corpus))) for corpus in corpora]
    replay = replayed(base, max(_LEAST_REPLAYED, sum(map(len, corpora))))
    return [*filled, replay] if replay else filled


def filled_in(layouts: list[Layout], model: Extractor, labels: Collection[str]) -> list[Layout]:
    """With the model's own entities of `labels`, wherever no gold entity stands."""
    if not labels:
        return layouts
    result = []
    for layout, found in zip(layouts, model.extract_many(own.document for own in layouts), strict=True):
        document = layout.document
        if document.entities is not None:
            taken = {at for entity in document.entities for at in range(*entity.span)}
            guesses = (
                e for e in found.entities or () if e.label in labels and taken.isdisjoint(range(*e.span))
            )
            document = replace(document, entities=[*document.entities, *guesses])
        result.append(replace(layout, document=document))
    return result


def replayed(model: Extractor, count: int) -> list[Layout]:
    """About `count` of the model's examples, with some of each label."""
    examples = list(model._provenance.examples)
    random.Random(0).shuffle(examples)
    by_label: dict[str, list[int]] = {}
    for number, document in enumerate(examples):
        for label in [e.label for e in document.entities or ()] + [r.label for r in document.relations or ()]:
            by_label.setdefault(label, []).append(number)
    chosen = {
        *range(min(count, len(examples))),
        *chain(*(own[:_REPLAYED_A_LABEL] for own in by_label.values())),
    }
    return [Layout.of(examples[number]) for number in sorted(chosen)]
