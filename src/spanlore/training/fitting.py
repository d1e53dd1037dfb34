"""From a plan to a model."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from statistics import mean
from typing import Any

import torch

from spanlore.backends.torch.encoder import Encoder
from spanlore.backends.torch.runner import TorchKeys
from spanlore.core.document import Document
from spanlore.core.errors import Notices
from spanlore.core.progress import Progress
from spanlore.knowledge.keys import KeyEncoder
from spanlore.knowledge.meanings import SentenceEncoder
from spanlore.knowledge.sources import Knowledge
from spanlore.methods.catalogue import with_labels
from spanlore.methods.gold import labels_in
from spanlore.methods.protocol import Inventory, reading_of
from spanlore.methods.tagger.settings import TaggerSettings
from spanlore.methods.trainable import Setup
from spanlore.model.model import Model
from spanlore.model.provenance import Provenance
from spanlore.scoring import Pair, measured_f1
from spanlore.scoring.calibration import Calibration
from spanlore.scoring.platt import fit_layers
from spanlore.text.layout import Layout
from spanlore.training.attributes import learnt_attributes
from spanlore.training.inherited_data import with_inherited
from spanlore.training.loop import Trainer, is_main_process
from spanlore.training.plan import Plan
from spanlore.training.related_sentences import RelatedSentences
from spanlore.training.run_files import run_file
from spanlore.training.thresholds import with_relation_threshold


def fit(plan: Plan, notices: Notices) -> Model:
    corpora, provenance = with_inherited(plan.corpora, plan.base, plan.keep, labels_in(plan.drafts))
    layouts, dev = list(chain(*corpora, plan.drafts)), plan.dev
    model = _untrained(plan, layouts, provenance)
    earlier = plan.base.attributes if plan.base and plan.keep != "weights" else ()
    attributes = learnt_attributes(provenance.examples, plan.settings, earlier, notices)
    learner: Any = model.method
    examples = [e for corpus in corpora for e in learner.examples(corpus, notices, plan.pretraining)]
    drafts = list(learner.examples(plan.drafts, notices, False))
    _warn(model, layouts, notices)
    for notice in notices:
        say(plan, str(notice))
    for learnt in attributes:
        say(plan, f"Learnt {learnt.name} from {learnt.examples} {learnt.layer}.")
    checks: list[list[Document]] = []

    def dev_f1s(found: list[Document]) -> dict[str, float]:
        f1s = measured_f1(dev, found, model.predictor.symmetric)
        return {layer: f1 for layer, f1 in f1s.items() if layer != "links"}

    def dev_score() -> float:
        checks.append(list(replace(model).annotate(dev)))  # a copy remembers nothing of earlier weights
        return float(mean(dev_f1s(checks[-1]).values()))

    run = learner.encoder.fingerprint(), [*(layout.document for layout in layouts), Document(""), *dev]
    if drafts and examples:  # the checked examples then have a run to themselves
        say(plan, "First with the drafts")
        first = Trainer(learner, learner.encoder, plan.settings, saved_as(plan, *run, ".drafts.safetensors"))
        first.fit([*drafts, *examples], learner.effort, None, plan.progress)
    trainer = Trainer(learner, learner.encoder, plan.settings, saved_as(plan, *run, ".safetensors"))
    trainer.fit(examples or drafts, learner.effort, dev_score if dev else None, plan.progress)
    if model.inventory.worded and set(plan.settings.labels) - set(model.inventory.labels):
        model = replace(
            model, weights=with_labels(learner, {}, model.inventory.asked_for(plan.settings.labels, False))
        )
        checks.clear()
    if "relation_threshold" not in plan.given and (tuned := with_relation_threshold(replace(model), dev)):
        model, threshold = tuned
        checks.clear()
        say(plan, f"Relations do best on dev at a threshold of {threshold}.")
    # The best check has predicted the dev file already, unless it came before a resumption.
    since = trainer.checks_since_best
    found = checks[-1 - since] if since < len(checks) else list(model.annotate(dev))
    fitted = calibration_for(plan, zip(dev, found, strict=True), model.predictor.symmetric, notices)
    calibration = model.inventory.usual_calibration() | fitted
    measurements = {"dev": dev_f1s(found)} if dev else {}
    return replace(model, calibration=calibration, measurements=measurements, attributes=attributes)


def calibration_for(
    plan: Plan, pairs: Iterable[Pair], symmetric: Sequence[str], notices: Notices
) -> dict[str, Calibration]:
    calibration = fit_layers(pairs, symmetric, too_few := Notices())
    for notice in too_few:
        say(plan, str(notice))
    notices.extend(too_few)
    return calibration


def say(plan: Plan, message: str) -> None:
    Progress("", show=plan.progress and is_main_process()).say(message)


def saved_as(plan: Plan, salt: str, documents: Iterable[Document], suffix: str) -> Path | None:
    """Where a part of the run is kept for resuming, if the run has an output."""
    run = f"{salt}{plan.settings.model_dump_json()}{plan.pretraining}{plan.store and plan.store.path}"
    return plan.output and run_file(plan.output, run, documents, suffix)


def _untrained(plan: Plan, layouts: Sequence[Layout], provenance: Provenance) -> Model:
    kind, settings, store, base = plan.kind, plan.settings, plan.store, plan.base and plan.base.method
    encoder = base.encoder.copy() if base else Encoder(str(settings.encoder), kind.generative)
    keys = _key_encoder(plan, encoder)
    knowledge = Knowledge(store, provenance.examples, keys) if store else None
    has_terms = bool(knowledge and knowledge.terms)
    kb = store.path if store and (has_terms or not kind.generative) else None
    sentences = _sentence_encoder(plan) if has_terms else None
    setup = Setup(
        plan.pretraining,
        base.inventory if base else None,
        knowledge,
        encoder.marker,
        encoder.has_lm_head,
        encoder.needs_cases,
    )
    reading = reading_of(layouts)
    as_read = list(map(Inventory(labels=[], **reading).laid_out, layouts))
    inventory = kind.build.take_inventory(as_read, settings, setup).model_copy(update=reading)
    torch.manual_seed(settings.seed)
    learner = kind.build(encoder, settings, inventory, knowledge)
    if isinstance(base, kind.build):
        learner.inherit(base)
    return Model(
        learner, replace(provenance, knowledge_base=kb, is_base=plan.pretraining), store, keys, sentences
    )


def _warn(model: Model, layouts: Sequence[Layout], notices: Notices) -> None:
    if (
        model.settings.labels
        and not model.inventory.worded
        and getattr(model.inventory, "mask", None) is None
    ):
        reason = "only a template model, or a span model that has prompts, reads them"
        notices.add("unused-labels", f"Label words are kept with the model, but {reason}.")
    related = RelatedSentences()
    for layout in layouts if model.inventory.relation_labels else ():
        related.add(layout)
    related.warn(notices)


def _sentence_encoder(plan: Plan) -> SentenceEncoder | None:
    name, base = plan.settings.sentence_encoder, plan.base
    if base and base.sentences and base.settings.sentence_encoder == name:
        return base.sentences
    return SentenceEncoder.named(name, plan.settings.precision)


def _key_encoder(plan: Plan, encoder: Encoder) -> KeyEncoder | None:
    settings, inherited = plan.settings, plan.base and plan.base.keys
    if not (plan.store and isinstance(settings, TaggerSettings)):
        return None
    if settings.key_encoder and ("key_encoder" in plan.given or not inherited):
        return KeyEncoder.named(settings.key_encoder, settings.precision)
    return inherited or KeyEncoder(TorchKeys(encoder.copy(), settings.precision))
