"""Learning from corrections, far sooner than training anew would."""

from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from typing import cast

import torch

from spanlore import formats
from spanlore.core.document import Document, Record, with_annotated
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.labels import LabelSource, read_labels
from spanlore.core.output import PathLike
from spanlore.methods.catalogue import with_labels
from spanlore.methods.span.method import SpanMethod
from spanlore.methods.trainable import Setup
from spanlore.model.compiling import compiled
from spanlore.model.extractor import Extractor, model_of
from spanlore.model.model import Model
from spanlore.scoring.attributes import boolean_attributes
from spanlore.scoring.platt import fit_layers
from spanlore.text.layout import Layout
from spanlore.training.annotated_records import roles_in
from spanlore.training.attributes import learnt_attributes, with_false_marks
from spanlore.training.data import filled_in, labelled, replayed
from spanlore.training.forgetting import f1s_of, held_back, known_part
from spanlore.training.inherited_data import superseding, widened
from spanlore.training.refitting import (
    fixed_layers,
    refit_heads,
    tune_encoder,
    tunes_encoder,
    with_encoder_copy,
)

_REPLAYED = 200


def teach(
    model: Extractor | PathLike,
    corrections: formats.Source,
    *,
    dev: formats.Source | None = None,
    labels: LabelSource | None = None,
    max_loss: float = 0.01,
    progress: bool = True,
) -> Extractor:
    """A new model that has learnt `corrections`, which may bring new labels. It keeps every old label.

    A correction that has only new labels says nothing of the old ones, unless its `annotated_labels` do.

    `dev` calibrates the new scores. `measurements["teaching"]` has the F1 before and after.
    It is an error if F1 on the old labels would fall by more than `max_loss`, on the earlier examples or on `dev`.
    """
    old, notices = model_of(model), Notices()
    source = old.method
    if not isinstance(source, SpanMethod):
        raise SpanloreError(
            "teach refits a span model. Add the corrections to this one's data and train again."
        )
    if not 0 <= max_loss <= 1:
        raise SpanloreError(f"--max-loss is {max_loss}. Give a share of F1 from 0 to 1, such as 0.01.")
    given = [layout.document for layout in labelled(corrections, source.layers, notices, all_empty=True)]
    dev_documents = (
        [] if dev is None else [layout.document for layout in labelled(dev, source.layers, notices)]
    )
    if dev is None and max_loss < 1 and _could_forget_unnoticed(old, source, given):
        raise SpanloreError(
            "this model holds no training examples, so teaching could erase its labels unnoticed. "
            "Teach the model that it came from, give --dev to check by, or use `train --from`."
        )
    given = with_false_marks(_new_records_alone(_new_labels_alone(given, old, notices), old, notices))
    provenance = widened(old, _labels(given), roles_in(given))
    kept, merged = superseding(provenance, given, old.inventory.overlap != "flat")
    taught, texts = list(map(Layout.of, merged)), {document.text for document in merged}
    earlier = [
        layout for layout in replayed(provenance.examples, _REPLAYED) if layout.document.text not in texts
    ]

    torch.manual_seed(source.settings.seed)
    tunes = tunes_encoder(source, taught)
    unchanged = _with_room(source, [], None)
    method = _with_room(
        with_encoder_copy(source) if tunes else source, taught, labels
    )  # the old one may be in use
    start = SpanMethod(source.encoder, method.settings, method.inventory)
    start.heads = deepcopy(method.heads)
    known = {
        name: [known_part(document, source.inventory) for document in documents]
        for name, documents in (
            ("earlier examples", [layout.document for layout in earlier]),
            ("dev", dev_documents),
        )
    }
    examples = method.examples(filled_in(taught, old), notices), method.examples(earlier, Notices())
    unchanged.network.memory = method.network.memory = {}
    before, corrections_before = f1s_of(unchanged, known), f1s_of(unchanged, {"corrections": merged})
    with method.encoder.remembering(fixed_layers(method) * tunes):
        if tunes:
            method.network.memory = None
            tune_encoder(method, *examples, progress)
            method.network.memory = {}
        # New labels and pairs need more steps than the encoder can afford.
        inventory, had = method.inventory, source.inventory
        is_wider = (inventory.labels, inventory.record_roles) != (had.labels, had.record_roles)
        if not tunes or inventory.has_pairs or is_wider:
            refit_heads(method, *examples, progress)
        after = held_back(method, start, known, before, max_loss, notices)
        after, before = f1s_of(method, {"corrections": merged}) | after, corrections_before | before
        method.network.memory = None
    new = replace(
        old,
        weights=method,
        provenance=replace(kept, corrections=[*kept.corrections, *merged], is_base=False),
        measurements={
            "teaching": {name: {"before": before.get(name, {}), "after": after[name]} for name in after}
        },
        calibration={},
    )
    if any(next(boolean_attributes(document), None) for document in merged):
        attributes = learnt_attributes(new.provenance.examples, new.settings, old.attributes, notices)
        new = replace(new, attributes=attributes)
    calibration = new.inventory.usual_calibration() | fit_layers(
        zip(dev_documents, new.annotate(dev_documents), strict=True), new.predictor.symmetric, notices
    )
    return Extractor(compiled(replace(new, calibration=calibration), notices, dev_documents, old), notices)


def _labels(documents: Iterable[Document]) -> set[str]:
    return {entity.label for document in documents for entity in document.entities or ()}


def _could_forget_unnoticed(old: Model, method: SpanMethod, corrections: list[Document]) -> bool:
    """A model that never had examples, as one from drafts or label words, has only its corrections to go by."""
    provenance = old.provenance
    if provenance.trained_on() or method.inventory.label_mapping:
        return False
    taught = [*provenance.corrections, *corrections]
    untaught = set(old.inventory.labels) - _labels(taught) or old.inventory.record_roles.keys() - roles_in(
        taught
    )
    return bool(provenance.summary or untaught)


def _new_labels_alone(corrections: list[Document], old: Model, notices: Notices) -> list[Document]:
    """Someone who labels a new type passes over the rest, and does so again when teaching more of it."""
    partly_taught = _labels(
        document for document in old.provenance.corrections if document.annotated_labels is not None
    )
    settled = set(old.inventory.labels) - (partly_taught - _labels(old.provenance.trained_on()))
    every = _labels(corrections)
    new = every - settled
    result = []
    for document in corrections:
        labels = _labels([document]) or every
        alone = with_annotated(document, new) if settled and labels and labels <= new else document
        if alone is not document:
            message = (
                f"Corrections taken to be about {', '.join(sorted(new))} alone; --annotated says otherwise"
            )
            notices.add("new-labels-alone", message, document.place)
        result.append(alone)
    return result


def _new_records_alone(corrections: list[Document], old: Model, notices: Notices) -> list[Document]:
    """The same for a new kind of record, and for a record whose roles are all new."""
    partly_taught = roles_in(d for d in old.provenance.corrections if d.annotated_record_labels is not None)
    settled = old.inventory.record_roles.keys() - (
        partly_taught.keys() - roles_in(old.provenance.trained_on())
    )
    every = roles_in(corrections).keys()
    new, result = sorted(every - settled), []

    def narrowed(record: Record) -> Record:
        roles, had = {field.role for field in record.fields}, old.inventory.record_roles.get(record.label)
        if record.annotated_roles is not None or not (had and roles and roles.isdisjoint(had)):
            return record
        message = "Records taken to be about their new roles alone; annotated_roles says otherwise"
        notices.add("new-roles-alone", message, f"{record.label}: {', '.join(sorted(roles))}")
        return replace(record, annotated_roles=tuple(sorted(roles)))

    for document in (replace(d, records=d.records and list(map(narrowed, d.records))) for d in corrections):
        labels = roles_in([document]).keys() or every
        is_open = document.records is not None and document.annotated_record_labels is None
        if is_alone := bool(is_open and settled and labels and labels <= set(new)):
            message = f"Corrections taken to be about {', '.join(new)} alone; annotated_record_labels says otherwise"
            notices.add("new-records-alone", message, document.place)
        result.append(replace(document, annotated_record_labels=new) if is_alone else document)
    return result


def _with_room(source: SpanMethod, taught: list[Layout], labels: LabelSource | None) -> SpanMethod:
    """Heads of their own on the same encoder, with room for what the corrections bring."""
    inventory = source.inventory
    if taught:
        settings = source.settings.model_copy(update={"symmetric": ()})
        inventory = inventory.joined(source.take_inventory(taught, settings, Setup()))
    return cast(SpanMethod, with_labels(source, read_labels(labels or {}), inventory))
