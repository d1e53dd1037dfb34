"""Learning from corrections in seconds: the encoder stays frozen, and the heads are refitted."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor, nn

from spanlore import formats
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.labels import LabelMeaning, LabelSource, read_labels
from spanlore.core.output import PathLike
from spanlore.methods.candidates import OVERLAPS
from spanlore.methods.gold import labels_in
from spanlore.methods.span.examples import Example
from spanlore.methods.span.method import SpanMethod
from spanlore.model.extractor import Extractor, model_of
from spanlore.model.storage import Parts, with_labels
from spanlore.scoring import score_pairs
from spanlore.scoring.calibration import fit_layers
from spanlore.text.layout import Layout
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

    `dev` calibrates the new scores. `measurements["teaching"]` has the F1 before and after.
    """
    old, notices = model_of(model), Notices()
    source = old._method
    if not isinstance(source, SpanMethod):
        raise SpanloreError(
            "teach refits a span model. Add the corrections to this one's data and train again."
        )
    taught = labelled(corrections, source.layers, notices, all_empty=True)
    dev_documents = (
        [] if dev is None else [layout.document for layout in labelled(dev, source.layers, notices)]
    )
    texts = {layout.document.text for layout in taught}
    earlier = [layout for layout in replayed(old, _REPLAYED) if layout.document.text not in texts]

    torch.manual_seed(source.settings.seed)
    unchanged, method = _widened(source, [], None), _widened(source, taught, labels)
    unchanged.network.memory = method.network.memory = {}
    checks = {
        "corrections": [layout.document for layout in taught],
        "earlier examples": [layout.document for layout in earlier],
        "dev": dev_documents,
    }
    before = _f1s(unchanged, checks)
    _refit(method, old, taught, earlier, notices, progress)
    after = _f1s(method, checks)
    method.network.memory = None

    provenance = old._provenance
    examples = [d for d in provenance.read_examples() if d.text not in texts]
    provenance = replace(
        provenance,
        read_examples=lambda: examples,
        corrections=[*(d for d in provenance.corrections if d.text not in texts), *checks["corrections"]],
        calibration={},
        measurements={
            "teaching": {name: {"before": before.get(name, {}), "after": after[name]} for name in after}
        },
    )
    new = Extractor(Parts.of(method, None), provenance, old._kb, notices)
    new._note(calibration=fit_layers(zip(dev_documents, new.extract_many(dev_documents), strict=True)))
    return new


def _widened(source: SpanMethod, taught: list[Layout], labels: LabelSource | None) -> Any:
    """Heads of their own on the same encoder, with room for what the corrections bring."""
    if not taught:
        return with_labels(source, {})
    old, new = (
        source.inventory,
        source.take_inventory(taught, source.settings.model_copy(update={"symmetric": ()})),
    )
    return with_labels(
        source,
        dict.fromkeys(new.labels, LabelMeaning()) | read_labels(labels or {}),
        max_width=max(old.max_width, new.max_width),
        overlap=max(old.overlap, new.overlap, key=OVERLAPS.index),
        relation_labels=sorted({*old.relation_labels, *new.relation_labels}),
        relation_reach=max(old.relation_reach, new.relation_reach),
        coreference=old.coreference or new.coreference,
        entities_seen=old.entities_seen + new.entities_seen,
    )


def _refit(
    method: SpanMethod,
    old: Extractor,
    taught: list[Layout],
    earlier: list[Layout],
    notices: Notices,
    progress: bool,
) -> None:
    given = set(labels_in(taught))
    if given and given.isdisjoint(old.labels):  # someone labelled a new type alone, and passed over the rest
        taught = filled_in(taught, old, old.labels)
    new = method.examples_annotating(method.inventory.labels, taught, notices)
    replay = method.examples_annotating(labels_in(earlier), earlier, Notices())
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
