"""A small, fast model from a trained one: pruned, and then taught by it on text from the knowledge base."""

import random
import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path
from typing import Any

import torch
from torch import nn

from spanlore import formats
from spanlore.core.batching import batched, in_turns
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.output import PathLike
from spanlore.knowledge.base import KnowledgeBase, store_of
from spanlore.knowledge.sampling import sentences_like
from spanlore.knowledge.sources import Knowledge
from spanlore.knowledge.store import Store
from spanlore.methods.span.examples import Example
from spanlore.methods.span.method import SpanMethod
from spanlore.model.compiling import compiled
from spanlore.model.extractor import Extractor, model_of
from spanlore.model.folder import check_target
from spanlore.model.model import Model
from spanlore.model.provenance import Provenance, sentences_of
from spanlore.model.storage import write_model
from spanlore.scoring import measured_f1
from spanlore.scoring.platt import fit_layers
from spanlore.text.layout import Layout
from spanlore.training.batches import Sized
from spanlore.training.data import labelled
from spanlore.training.imitation import Imitation, Lesson, probes_of
from spanlore.training.loop import Trainer, is_main_process
from spanlore.training.pruning import prune
from spanlore.training.run_files import remove_run_files, run_file
from spanlore.training.student import can_imitate, new_student, student_encoder, student_settings
from spanlore.training.teacher import KeptVectors, labelled_by, rich_in_names

# Sentences and epochs: for a student that imitates its teacher, and for one that has more to learn.
_IMITATING, _LEARNING = (1500, 1), (10_000, 3)
_LEAST_STEPS = 300
_DRAWN_FOR_EACH = 5  # sentence that is labelled
_HELD_OUT = 200
_GOLD_SHARE = 0.1
_PROBED_SUBWORDS = 12_000


def distill(
    model: Extractor | PathLike,
    kb: KnowledgeBase | PathLike,
    *,
    dev: formats.Source | None = None,
    layers: int | None = None,
    encoder: PathLike | None = None,
    start_from: Extractor | PathLike | None = None,
    sentences: int | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    progress: bool = True,
    config: PathLike | None = None,
    **overrides: Any,
) -> Extractor:
    """The model, pruned until it takes as long as so many of its `layers` (a quarter, by default). Or a span model
    on another `encoder`, or from the small base `start_from`. It uses the knowledge base's term lists, and looks
    nothing else up.

    `measurements["distillation"]` has both models' speed, and their F1 on `dev`. Without `dev` it has the
    student's F1 against the teacher, on sentences that it did not learn from. Other keywords are settings.
    """
    target, notices, store = None if output is None else Path(output), Notices(), kb and store_of(kb)
    if target:
        check_target(target, overwrite)
    if (sentences is not None and sentences < 2) or not store:
        raise SpanloreError("distill needs a knowledge base, and 2 or more sentences.")
    teacher = model_of(model, kb)
    if encoder and start_from:
        raise SpanloreError("--from brings its own encoder. Leave --encoder out.")
    base = None if start_from is None else model_of(start_from, kb=False)
    terms = Knowledge(store, teacher.provenance.examples) if Knowledge(store).terms else None
    body, share = student_encoder(teacher, base, encoder, layers, notices)
    overrides |= {"encoder": base.settings.encoder if base else encoder}
    settings = student_settings(teacher, share is not None, terms is not None, config, overrides)
    imitates = share is not None and can_imitate(teacher, settings)
    count, epochs = _IMITATING if imitates else _LEARNING
    count, rng = sentences or count, random.Random(settings.seed)
    gold = [Layout.of(document) for document in teacher.provenance.examples]
    checks = [] if dev is None else [layout.document for layout in labelled(dev, SpanMethod.layers, notices)]

    texts = _drawn_from(store, teacher, checks, count, rng, notices)
    held_out = 0 if checks else min(_HELD_OUT, 1 + len(texts) // 10)
    chosen = rich_in_names(texts[held_out:], gold, count)
    chosen = [text.lower() if rng.random() < settings.caseless_share / 2 else text for text in chosen]
    kept = KeptVectors()
    taught = labelled_by(teacher, chosen, kept if imitates else None, progress)

    torch.manual_seed(settings.seed)
    source, layouts = None if encoder else base or teacher, [layout for layout, _ in taught]
    student = new_student(teacher, source, body, settings, terms, [*gold, *layouts])
    is_base = teacher.provenance.is_base
    known = student.examples(gold, notices, is_base)
    known = rng.sample(known, min(len(known), count))
    unlabelled = [
        replace(example, teacher=shares)
        for layout, shares in taught
        for example in student.examples([layout], Notices(), is_base)
    ]
    examples = known * max(1, round(_GOLD_SHARE * len(unlabelled) / max(1, len(known)))) + unlabelled
    learner: nn.Module = student
    items: Sequence[Sized] = examples
    if share is not None:
        typical = _lessons(student, _to_probe(known, unlabelled, rng), kept)
        probes = [probe for lesson in typical for probe in probes_of(student, lesson)]
        if imitates:
            learner, items = Imitation(student, typical, probes), _lessons(student, examples, kept)
        prune(student.network, probes, share, settings.precision, progress)
    epochs = settings.epochs or max(epochs, _LEAST_STEPS * settings.batch_size_for(len(items)) // len(items))
    salt = f"{teacher.method.encoder.fingerprint()}{body.fingerprint()}{settings.model_dump_json()}"
    checkpoint = target and run_file(target, salt, (layout.document for layout in layouts), ".safetensors")
    trainer = Trainer(learner, body, settings.model_copy(update={"epochs": epochs}), checkpoint)
    trainer.fit(items, 1, None, progress)

    result = Model(student, replace(teacher.provenance, knowledge_base=None), attributes=teacher.attributes)
    if terms:
        provenance = replace(teacher.provenance, knowledge_base=store.path)
        result = replace(result, provenance=provenance, store=store, sentences=teacher.sentences)
    result = _compared(compiled(result, notices, checks), teacher, checks, texts[:held_out], notices)
    result.measurements["distillation"]["sentences"] = len(taught)
    if target and is_main_process():
        write_model(target, result, overwrite)
        remove_run_files(target)
    return Extractor(result, notices)


def _drawn_from(
    store: Store, teacher: Model, checks: list[Document], count: int, rng: random.Random, notices: Notices
) -> list[str]:
    """Sentences like the teacher's examples, to choose `count` from."""
    known = [sentence for document in teacher.provenance.examples for sentence in sentences_of(document)]
    texts = sentences_like(store, known, _DRAWN_FOR_EACH * count, rng)
    texts = list(filterfalse(Provenance(lambda: checks).has_seen, texts))
    if len(texts) < 2:
        raise SpanloreError(
            "holds no text to learn from. Add documents with `spanlore kb add`.", str(store.path)
        )
    if len(texts) < count // 2:
        notices.add(
            "little-text", f"The knowledge base gave {len(texts)} sentences. A student needs thousands."
        )
    return rng.sample(texts, len(texts))


def _to_probe(known: list[Example], unlabelled: list[Example], rng: random.Random) -> list[Example]:
    """Gold examples in turn with the quarter of the others that have most annotations."""
    rich = sorted(unlabelled, key=lambda example: -len(example.positives))[: max(100, len(unlabelled) // 4)]
    mixed = in_turns(known, rng.sample(rich, len(rich)))
    return next(batched(mixed, _PROBED_SUBWORDS, lambda example: example.subwords))


def _lessons(student: SpanMethod, examples: Sequence[Example], kept: KeptVectors) -> list[Lesson]:
    """Before pruning, while the student's encoder is still the teacher's."""
    blocks = [window.block for example in examples for window in example.segment.windows]
    vectors = iter(kept.of(blocks, student.network))
    return [Lesson(example, [next(vectors) for _ in example.segment.windows]) for example in examples]


def _compared(
    student: Model, teacher: Model, checks: list[Document], held_out: list[str], notices: Notices
) -> Model:
    """The student, calibrated on `checks`, with both models' speed and F1."""
    in_use = teacher if teacher.provenance.knowledge_base else replace(teacher, store=student.store)
    texts = checks or list(map(Document, held_out))
    results = {"teacher": _timed(in_use, texts), "student": _timed(student, texts)}
    gold, symmetric = checks or results["teacher"][0], student.predictor.symmetric
    report: dict[str, Any] = {"against": "dev" if checks else "teacher"}
    for name, (found, speed) in results.items():
        report[name] = {"f1": measured_f1(gold, found, symmetric), "words_per_second": speed}
    fitted = fit_layers(zip(checks, results["student"][0], strict=False), symmetric, notices)
    calibration = student.inventory.usual_calibration() | fitted
    return replace(
        student, calibration=calibration, measurements=student.measurements | {"distillation": report}
    )


def _timed(model: Model, documents: list[Document]) -> tuple[list[Document], int]:
    """Its results, and how many words it reads a second."""
    list(model.annotate([documents[0].text[:200]]))  # the first call prepares the weights
    began = time.perf_counter()
    found = list(model.annotate(documents))
    words = sum(len(document.text.split()) for document in documents)
    return found, round(words / (time.perf_counter() - began))
