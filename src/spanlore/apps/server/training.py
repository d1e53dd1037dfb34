"""Teaching and training on the checked sentences, while the model in use goes on answering."""

import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import spanlore
from spanlore.apps.server.models import Models
from spanlore.apps.server.reviews import Reviews, exports, labels
from spanlore.apps.server.reviews.edits import Step
from spanlore.apps.server.reviews.exports import DataSplit
from spanlore.apps.server.reviews.history import ModelVersion
from spanlore.apps.server.tasks import Task, Tasks
from spanlore.core.document import Document, Record, with_annotated
from spanlore.core.errors import SpanloreError
from spanlore.formats.labelled.reviews.renames import Renames
from spanlore.formats.labelled.reviews.tables import ROLES_OF
from spanlore.model.extractor import Extractor, model_of
from spanlore.scoring import f1_by_layer

_PROGRESS = re.compile(r"\w+ (\d+)/(\d+)\s+(\S+ left)")


class Score(NamedTuple):
    layer: str
    f1: float


class Trainer:
    """`config` is a file of settings for training."""

    def __init__(self, models: Models, reviews: Reviews, tasks: Tasks, config: Path | None) -> None:
        self._models, self._reviews, self._tasks, self._config = models, reviews, tasks, config
        self._undone = threading.Event()  # since the data that is being taught was read

    @property
    def why_not_teachable(self) -> str | None:
        if self._models.in_use is None:
            return "There is no model to teach yet. Train one first."
        if (model := model_of(self._models.in_use)).is_exported or model.weights.name != "span":
            return "Only a span model that is no export can be taught. Train one first."
        return None

    def teach(self) -> None:
        if reason := self.why_not_teachable:
            raise SpanloreError(reason)
        self._tasks.start("Teaching", self._teach)

    def train(self, with_drafts: bool) -> None:
        self._tasks.start("Training", lambda task: self._train(task, with_drafts))

    def unlearn(self, step: Step) -> str:
        """After an undo or a redo. Returns what the reviewer should know of the model."""
        if not step.changes_gold:
            return ""
        with self._models.switching:
            self._undone.set()
            entries = self._models.entries()
            entry, base = entries.get(self._models.number or 0), entries.get(self._models.base or 0)
            trained = " The trained model has learnt it: train again." * bool(
                base and base.last_edit >= step.edit
            )
            if entry is None or entry.kind != "taught" or entry.last_edit < step.edit:
                return trained
            self._models.use(entry.base)
        if not self._tasks.running:
            self.teach()
        return f" The model that was taught it is put aside.{trained}"

    def _teach(self, task: Task) -> str:
        while True:
            self._undone.clear()
            number = self._models.base
            base = (opened := self._models.open(number)) and self._models.with_page_labels(opened)
            if base is None or not (split := self._data_split(base)).everything:
                return "Nothing is checked, so there is nothing to teach."
            task.message = f"{split.checked_count} checked sentences"
            try:
                taught, f1 = _taught(base, split.everything), None
            except SpanloreError as error:  # its advice is for the command line
                raise SpanloreError(
                    f"The model stays as it is, and Train can make a new one. Teach says: {error}"
                ) from None
            if split.train and _has_examples(split.held_out):
                task.message = "scoring on the held-out sentences"
                with suppress(
                    SpanloreError
                ):  # this second model failed its check, and only the figure is lost
                    f1 = _f1(_taught(base, [*split.train, *split.dev]), split.held_out)
            with self._models.switching:
                if task.stopping.is_set():
                    return "Teaching was stopped."
                if not self._undone.is_set():
                    with self._reviews.scratch() as scratch:
                        taught.save(scratch / "model")
                        self._models.adopt(scratch / "model", _entry("taught", split, f1, number))
                    message = f"Taught {split.checked_count} checked sentences.{_f1_message(f1, split)}"
                    return " ".join([message, *map(str, taught.notices)])

    def _train(self, task: Task, with_drafts: bool) -> str:
        given = self._models.open(None)
        options = self._training_options(given)
        kept = given if "--keep-all" in options else None
        split = self._data_split(kept)
        with self._reviews.reading() as db:
            drafts = _in_names_of(kept, exports.drafts(db), Renames(db)) if with_drafts else []
            meanings = {name: m.model_dump() for name, m in labels.meanings(db).items() if m.description}
        if not _has_examples([*split.train, *drafts]):
            raise SpanloreError(
                "There is too little to train on. Check more sentences that have entities or records."
            )
        with self._reviews.scratch() as scratch:
            arguments: list[str | Path] = ["-o", scratch / "model", *options]
            for flag, documents in (("", split.train), ("--drafts", drafts), ("--dev", split.dev)):
                if _has_examples(documents):
                    spanlore.write(documents, path := scratch / f"sentences{flag}.jsonl")
                    arguments += [flag, path] if flag else [path]
            (scratch / "labels.json").write_text(json.dumps(meanings))
            if not _run_training([*arguments, "--labels", scratch / "labels.json"], scratch, task):
                return "Training was stopped."
            trained = self._models.opened_at(scratch / "model")
            f1 = _f1(trained, split.held_out)
            self._models.adopt(scratch / "model", _entry("trained", split, f1))
        return f"Trained.{_f1_message(f1, split)}"

    def _training_options(self, opened: Extractor | None) -> list[str | Path]:
        models, options = self._models, list[str | Path]()
        if opened and models.given and not (given := model_of(opened)).is_exported:
            is_a_start = given.provenance.is_base or given.inventory.is_imported
            options += ["--from", models.given, *([] if is_a_start else ["--keep-all"])]
        options += ["--kb", models.knowledge] if models.knowledge else []
        options += ["--spelling-only"] if models.options.get("spelling_only") else []
        return options + (["--config", self._config] if self._config else [])

    def _data_split(self, model: Extractor | None) -> DataSplit:
        with self._reviews.reading() as db:
            split, renames = exports.data_split(db), Renames(db)
        parts: dict[str, Any] = {
            part: _in_names_of(model, getattr(split, part), renames)
            for part in ("everything", "train", "dev", "held_out")
        }
        return split._replace(**parts)


def _in_names_of(model: Extractor | None, documents: Iterable[Document], renames: Renames) -> list[Document]:
    """A model goes on learning a label under the name that it knows, since its earlier examples have that one."""
    inventory = model and model_of(model).inventory
    known: dict[str, Collection[str]] = {}
    if inventory:
        forms = inventory.record_roles
        known = {"entities": inventory.labels, "relations": inventory.relation_labels, "records": forms}
        known |= {ROLES_OF + renames.name("records", label): roles for label, roles in forms.items()}
    old_names = {
        (kind, new): old
        for (kind, old), new in renames.new_names.items()
        if old in known.get(kind, ()) and new not in known[kind]
    }

    def old(kind: str, label: str) -> str:
        return old_names.get((kind, label), label)

    def old_record(record: Record) -> Record:
        kind, roles = ROLES_OF + record.label, record.annotated_roles
        return replace(
            record,
            label=old("records", record.label),
            fields=tuple(replace(field, role=old(kind, field.role)) for field in record.fields),
            annotated_roles=roles and tuple(old(kind, role) for role in roles),
        )

    def renamed(d: Document) -> Document:
        return replace(
            d,
            entities=d.entities and [replace(e, label=old("entities", e.label)) for e in d.entities],
            relations=d.relations and [replace(r, label=old("relations", r.label)) for r in d.relations],
            records=d.records and list(map(old_record, d.records)),
            annotated_labels=d.annotated_labels and [old("entities", label) for label in d.annotated_labels],
        )

    return list(map(renamed, documents) if old_names else documents)


def _run_training(arguments: Sequence[str | Path], scratch: Path, task: Task) -> bool:
    """In a separate process, which can be stopped at once. Returns whether it came to its end."""
    command: list[str | Path] = [sys.executable, "-m", f"{__package__}.training_process", str(os.getpid())]
    command += [scratch, "train", *arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace") as process:

        def follow() -> None:
            for line in filter(None, map(str.strip, process.stderr or ())):
                step = _PROGRESS.match(line)
                task.message = step[3] if step else line
                task.share = int(step[1]) / int(step[2]) if step else task.share

        (follower := threading.Thread(target=follow, daemon=True)).start()
        while follower.is_alive():
            if task.stopping.wait(0.2):
                process.kill()
                follower.join()
    if process.returncode and not task.stopping.is_set():
        raise SpanloreError(f"Training failed: {task.message}")
    return not process.returncode


def _taught(base: Extractor, corrections: Sequence[Document]) -> Extractor:
    # Where a review names no labels, the page showed the model's entities, so one that is missing was deleted.
    shown = {*base.labels, *(entity.label for document in corrections for entity in document.entities or ())}
    return spanlore.teach(base, [with_annotated(document, shown) for document in corrections], progress=False)


def _has_examples(documents: Sequence[Document]) -> bool:
    return any(document.entities or document.records for document in documents)


def _f1(model: Extractor, gold: Sequence[Document]) -> Score | None:
    """Records are what a project that has them is for."""
    inventory = model_of(model).inventory
    for layer, labels_given in (("records", inventory.record_roles), ("entities", inventory.labels)):
        if labels_given and any(getattr(document, layer) for document in gold):
            return Score(layer, f1_by_layer(model.evaluate(gold))[layer])
    return None


def _entry(
    kind: Literal["taught", "trained"], split: DataSplit, score: Score | None, base: int | None = None
) -> ModelVersion:
    entry = ModelVersion(kind, "", base, split.last_edit, split.checked_count, split.held_out_count)
    return entry._replace(**score._asdict()) if score else entry


def _f1_message(score: Score | None, split: DataSplit) -> str:
    if score is None:
        return ""
    return f" F1 of {score.layer} on {split.held_out_count} held-out sentences: {100 * score.f1:.0f}."
