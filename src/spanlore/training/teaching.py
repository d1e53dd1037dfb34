"""Learning from corrections in seconds: the encoder stays frozen, and the heads are refitted."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

import torch
from torch import Tensor, nn

from spanlore import formats
from spanlore.core.document import Document, with_annotated
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.labels import LabelSource, read_labels
from spanlore.core.output import PathLike
from spanlore.methods.catalogue import with_labels
from spanlore.methods.protocol import Setup
from spanlore.methods.span.examples import Example
from spanlore.methods.span.method import SpanMethod
from spanlore.model.extractor import Extractor, model_of
from spanlore.model.model import Model
from spanlore.scoring import score_pairs
from spanlore.scoring.calibration import fit_layers
from spanlore.text.layout import Layout
from spanlore.training.carrying import superseding, widened
from spanlore.training.data import filled_in, labelled, replayed
from spanlore.training.loop import Trainer

_REPLAYED = 200
_LEAST_SHARE = 0.25  # of what is learnt from, so that one correction is not lost among the old examples
_LEAST_STEPS, _EPOCHS, _BATCH = 150, 8, 8


class _HeadsAlone(nn.Module):
    """Hides the encoder from the trainer. The old model shares it, and may be answering requests."""

    def __init__(self, method: SpanMethod) -> None:
        super().__init__()
        self.heads, self._loss = method.heads, method.forward

    def forward(self, examples: Sequence[Example]) -> Tensor:
        return self._loss(examples)


def teach(
    model: Extractor | PathLike,
    corrections: formats.Source,
    *,
    dev: formats.Source | None = None,
    labels: LabelSource | None = None,
    progress: bool = True,
) -> Extractor:
    """A new model that has learnt `corrections`, which may bring new labels. It keeps every old label.

    A correction that has only new labels says nothing of the old ones, unless its `annotated_labels` do.

    `dev` calibrates the new scores. `measurements["teaching"]` has the F1 before and after.
    """
    old, notices = model_of(model), Notices()
    source = old.method
    if old.teacher:
        raise SpanloreError(
            "a cascade cannot be taught. Teach the model that it was distilled from, and distill again."
        )
    if not isinstance(source, SpanMethod):
        raise SpanloreError(
            "teach refits a span model. Add the corrections to this one's data and train again."
        )
    given = [layout.document for layout in labelled(corrections, source.layers, notices, all_empty=True)]
    dev_documents = (
        [] if dev is None else [layout.document for layout in labelled(dev, source.layers, notices)]
    )
    given = _new_labels_alone(given, old, notices)
    provenance = widened(old, _labels(given))
    kept, merged = superseding(provenance, given, old.inventory.overlap != "flat")
    taught, texts = list(map(Layout.of, merged)), {document.text for document in merged}
    earlier = [
        layout for layout in replayed(provenance.examples, _REPLAYED) if layout.document.text not in texts
    ]

    torch.manual_seed(source.settings.seed)
    unchanged, method = _with_room(source, [], None), _with_room(source, taught, labels)
    unchanged.network.memory = method.network.memory = {}
    checks = {
        "corrections": merged,
        "earlier examples": [layout.document for layout in earlier],
        "dev": dev_documents,
    }
    before = _f1s(unchanged, checks)
    _refit(method, filled_in(taught, old), earlier, notices, progress)
    after = _f1s(method, checks)
    method.network.memory = None

    new = replace(
        old,
        weights=method,
        provenance=replace(kept, corrections=[*kept.corrections, *merged], is_base=False),
        calibration={},
        measurements={
            "teaching": {name: {"before": before.get(name, {}), "after": after[name]} for name in after}
        },
    )
    calibration = fit_layers(zip(dev_documents, new.annotate(dev_documents), strict=True))
    return Extractor(replace(new, calibration=calibration), notices)


def _labels(documents: Iterable[Document]) -> set[str]:
    return {entity.label for document in documents for entity in document.entities or ()}


def _new_labels_alone(corrections: list[Document], old: Model, notices: Notices) -> list[Document]:
    """Someone who labels a new type passes over the rest, and does so again when teaching more of it."""
    partly_taught = _labels(own for own in old.provenance.corrections if own.annotated_labels is not None)
    settled = set(old.inventory.labels) - (partly_taught - _labels(old.provenance.trained_on()))
    every = _labels(corrections)
    new = every - settled
    result = []
    for document in corrections:
        own = _labels([document]) or every
        alone = with_annotated(document, new) if settled and own and own <= new else document
        if alone is not document:
            message = (
                f"Corrections taken to be about {', '.join(sorted(new))} alone; --annotated says otherwise"
            )
            notices.add("new-labels-alone", message, document.place)
        result.append(alone)
    return result


def _with_room(source: SpanMethod, taught: list[Layout], labels: LabelSource | None) -> SpanMethod:
    """Heads of their own on the same encoder, with room for what the corrections bring."""
    inventory = source.inventory
    if taught:
        settings = source.settings.model_copy(update={"symmetric": ()})
        inventory = inventory.joined(source.take_inventory(taught, settings, Setup()))
    return cast(SpanMethod, with_labels(source, read_labels(labels or {}), inventory))


def _refit(
    method: SpanMethod, taught: list[Layout], earlier: list[Layout], notices: Notices, progress: bool
) -> None:
    new, replay = method.examples(taught, notices), method.examples(earlier, Notices())
    examples = new * max(1, round(_LEAST_SHARE * len(replay) / len(new))) + replay
    sentences = sum(example.sentence_count for example in examples)
    epochs = max(_EPOCHS, -(-_LEAST_STEPS * min(_BATCH, sentences) // sentences))
    settings = method.settings.model_copy(
        update={
            "epochs": epochs,
            "batch_size": _BATCH,
            "head_learning_rate": max(2e-3, method.settings.head_learning_rate),
        }
    )
    Trainer(_HeadsAlone(method), None, settings, None).fit(examples, 1, None, progress)
    method.heads.eval()


def _f1s(method: SpanMethod, checks: dict[str, list[Document]]) -> dict[str, dict[str, float]]:
    """Of the network alone: with the corrections laid over it, they would always score 1."""
    result = {}
    for name, documents in checks.items():
        pairs = list(zip(documents, method.predictor.predict(documents), strict=True))
        with suppress(SpanloreError):  # there are none, or the model has none of their layers yet
            result[name] = {layer: own["f1"] for layer, own in score_pairs(pairs, Notices()).items()}
    return result
