"""Everything about a training run but its data, so that cross-validation can repeat it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from accelerate import PartialState

from spanlore.backends.torch.encoder import Encoder, load_tokenizer, piece_tokenizer
from spanlore.backends.torch.hardware import best_device
from spanlore.backends.torch.runner import TorchKeys
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.progress import Progress
from spanlore.formats.jsonl import to_record
from spanlore.formats.records import json_line
from spanlore.knowledge.base import KnowledgeBase
from spanlore.knowledge.retrieval.keys import KeyEncoder
from spanlore.knowledge.retrieval.settings import KeySearchSettings
from spanlore.methods.catalogue import Kind
from spanlore.methods.settings import TrainingSettings
from spanlore.model.extractor import Extractor
from spanlore.model.provenance import Provenance
from spanlore.model.storage import Parts, takes_labels_by_words, with_labels
from spanlore.scoring import score_pairs
from spanlore.scoring.calibration import fit_layers
from spanlore.text.layout import Layout
from spanlore.training.loop import Trainer

_UNREADABLE_SHARE = 0.2


@dataclass(frozen=True)
class Recipe:
    kind: Kind
    settings: TrainingSettings
    base: Extractor | None
    kb: KnowledgeBase | None
    pretraining: bool
    progress: bool
    output: Path | None

    @property
    def is_main_process(self) -> bool:
        return bool(PartialState(cpu=best_device().type == "cpu").is_main_process)

    def say(self, message: str) -> None:
        Progress("", show=self.progress and self.is_main_process).say(message)

    def fit(self, corpora: Sequence[list[Layout]], dev: list[Document], notices: Notices) -> Extractor:
        layouts = list(chain(*corpora))
        documents = [layout.document for layout in layouts]
        learner = self._learner(layouts)
        provenance = self._provenance(learner, documents)
        model = Extractor(Parts.of(learner, provenance.keys), provenance, self.kb, notices)
        examples = [e for corpus in corpora for e in learner.examples(corpus, notices, self.pretraining)]
        if self.settings.labels and not takes_labels_by_words(learner):
            reason = "only a template model, or a span model from `pretrain`, reads them"
            notices.add("unused-labels", f"Label words are kept with the model, but {reason}.")

        checks: list[list[Document]] = []

        def dev_f1s(found: list[Document]) -> dict[str, float]:
            pairs = zip(dev, found, strict=True)
            scores = score_pairs(pairs, Notices(), symmetric=learner.predictor.symmetric)
            return {layer: own["f1"] for layer, own in scores.items()}

        def dev_score() -> float:
            checks.append(list(model.extract_many(dev)))
            return float(mean(dev_f1s(checks[-1]).values()))

        checkpoint = self.scratch(
            learner.encoder.fingerprint(), [*documents, Document(""), *dev], ".safetensors"
        )
        trainer = Trainer(learner, learner.encoder, self.settings, checkpoint)
        for notice in notices:
            self.say(str(notice))
        trainer.fit(examples, learner.effort, dev_score if dev else None, self.progress)
        if takes_labels_by_words(learner) and set(self.settings.labels) - set(model.labels):
            wider = with_labels(learner, self.settings.labels)
            model = Extractor(Parts.of(wider, provenance.keys), provenance, model._kb, notices)
            checks.clear()
        # The best check has predicted the dev file already, unless it came before a resumption.
        since = trainer.checks_since_best
        found = checks[-1 - since] if since < len(checks) else list(model.extract_many(dev))
        model._note(
            calibration=fit_layers(zip(dev, found, strict=True)),
            measurements={"dev": dev_f1s(found)} if dev else {},
        )
        return model

    def scratch(self, salt: str, documents: Iterable[Document], suffix: str) -> Path | None:
        run = f"{salt}{self.settings.model_dump_json()}{self.pretraining}{self.kb and self.kb.path}"
        return self.output and scratch_file(self.output, run, documents, suffix)

    def _learner(self, layouts: list[Layout]) -> Any:
        kind, earlier = self.kind, self.base._method if self.base else None
        encoder = earlier.encoder.copy() if earlier else Encoder(str(self.settings.encoder), kind.generative)
        inventory = kind.build.take_inventory(layouts, self.settings)
        if "worded" in kind.inventory.model_fields:
            worded = self.pretraining or getattr(earlier and earlier.inventory, "worded", False)
            seen = inventory.entities_seen + getattr(earlier and earlier.inventory, "entities_seen", 0)
            facts = {"worded": worded, "looks_up": self.kb is not None, "entities_seen": seen}
            inventory = inventory.model_copy(update=facts)
        torch.manual_seed(self.settings.seed)
        learner = kind.build(encoder, self.settings, inventory)
        if isinstance(earlier, kind.build):
            learner.inherit(earlier)
        return learner

    def _provenance(self, learner: Any, documents: list[Document]) -> Provenance:
        before, settings, keys = self.base._provenance if self.base else Provenance(), self.settings, None
        if self.kb and isinstance(settings, KeySearchSettings) and settings.key_encoder:
            keys = KeyEncoder.named(settings.key_encoder, self.settings.precision)
        elif self.kb and isinstance(settings, KeySearchSettings):
            keys = before.keys or KeyEncoder(TorchKeys(learner.encoder.copy(), self.settings.precision))
        return Provenance(
            lambda: documents,
            pretraining_names={*before.names, *before.pretraining_names},
            keys=keys,
            knowledge_base=self.kb.path if self.kb and not self.kind.generative else None,
        )


def checkpoint_folder(output: Path) -> Path:
    return Path(f"{output.resolve()}.checkpoint")


def scratch_file(output: Path, run: str, documents: Iterable[Document], suffix: str) -> Path:
    """A file named after a run and its data, so that no other run resumes it."""
    digest = hashlib.sha256(run.encode(errors="replace"))
    for document in documents:
        digest.update(json_line(to_record(document)).encode())
    return checkpoint_folder(output) / f"{digest.hexdigest()[:16]}{suffix}"


def encoder_for(
    kind: Kind, base: Extractor | None, named: str | None, layouts: Sequence[Layout], notices: Notices
) -> str:
    if base and base._method.encoder.model.config.is_encoder_decoder != kind.generative:
        raise SpanloreError("only a template model can start from a template model, and it from no other.")
    name = (base._method.settings.encoder if base else named) or kind.encoder
    tokenizer = base._method.encoder.tokenizer if base else load_tokenizer(name)
    words = (layout.document.text[start:end] for layout in layouts for start, end in layout.words)
    share = piece_tokenizer(tokenizer).unreadable_share(words)
    if share >= _UNREADABLE_SHARE and name != kind.multilingual_encoder:
        fault = f"The encoder {name} cannot read the script of {share:.0%} of the training words."
        if not base and not named:
            name = kind.multilingual_encoder
        advice = "Using" if name == kind.multilingual_encoder else "Start from --encoder"
        notices.add("script", f"{fault} {advice} {kind.multilingual_encoder}, which is multilingual.")
    return name
