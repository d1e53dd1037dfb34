"""How `teach` makes sure that a model is no worse at what it knew."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import torch

from spanlore.core.document import Document, looked_for
from spanlore.core.errors import Notices, SpanloreError
from spanlore.methods.span.method import SpanMethod
from spanlore.methods.span.settings import SpanInventory
from spanlore.scoring import measured_f1
from spanlore.training.annotated_records import with_known_records

_STEPS_BACK = 2  # each halves the way that the weights have gone
F1s = dict[str, dict[str, float]]  # by set of documents, and then by layer


def f1s_of(method: SpanMethod, sets: Mapping[str, Sequence[Document]]) -> F1s:
    """Of the network alone: with the corrections laid over it, they would always score 1."""
    result, predictor = {}, method.predictor_for(None)
    for name, gold in sets.items():
        with suppress(SpanloreError):  # there are none, or the model has none of their layers yet
            result[name] = measured_f1(gold, predictor.predict(gold), predictor.symmetric)
    return result


def known_part(document: Document, inventory: SpanInventory) -> Document:
    """With only the labels that a model has, so that a gain on a new one hides no loss."""
    labels = [label for label in inventory.labels if looked_for(document, label)]
    return replace(
        with_known_records(document, inventory.record_roles),
        entities=document.entities and [e for e in document.entities if e.label in labels],
        relations=document.relations
        and [r for r in document.relations if r.label in inventory.relation_labels],
        annotated_labels=labels,
    )


def held_back(
    new: SpanMethod,
    old: SpanMethod,
    known: Mapping[str, Sequence[Document]],
    before: F1s,
    max_loss: float,
    notices: Notices,
) -> F1s:
    """Moves `new` back towards `old` until it has lost no more than `max_loss`, and returns its F1s then.

    Weights halfway between two models keep most of what each knows (Wortsman et al. 2022).
    """
    for steps in range(_STEPS_BACK + 1):
        if steps:
            _halve_change(new, old)
        after = f1s_of(new, known)
        excess = {
            (name, layer): f1 - after[name][layer] - _allowed_loss(known[name], layer, max_loss)
            for name, f1s in before.items()
            for layer, f1 in f1s.items()
        }
        if max(excess.values(), default=0) <= 0:
            if steps:
                kept = f"1/{2**steps} of its change to the weights"
                notices.add(
                    "held-back", f"Teaching kept {kept}, since all of it lost some of what the model knew."
                )
            return after
    name, layer = max(excess, key=excess.__getitem__)
    raise SpanloreError(
        f"not taught: the F1 of {layer} on the {name} would fall from {100 * before[name][layer]:.1f} to "
        f"{100 * after[name][layer]:.1f}, past the limit of {100 * max_loss:g} points. Check that the corrections "
        "label every name and field, as the earlier data does. If they are meant to differ from it, raise --max-loss."
    )


def _allowed_loss(gold: Sequence[Document], layer: str, max_loss: float) -> float:
    """Relations, clusters and fields may be few, and any change to the spans' vectors may tip a close one."""
    if layer == "entities":
        return max_loss
    if layer == "records":
        count = sum(len(record.fields) or 1 for document in gold for record in document.records or ())
    else:
        count = sum(len((d.relations if layer == "relations" else d.clusters) or ()) for d in gold)
    return max(max_loss, 1 / max(1, count))


@torch.no_grad()
def _halve_change(new: SpanMethod, old: SpanMethod) -> None:
    """`old` has the same heads, as they were before teaching. An encoder that the two share has not changed."""
    for ours, theirs in zip(new.parameters(), old.parameters(), strict=True):
        if ours is not theirs:
            ours.lerp_(theirs, 0.5)
    if new.encoder is not old.encoder:
        new.network.memory = {}
        new.encoder.eval()  # which renews its bfloat16 copies
