"""The public object: a trained model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import tee
from pathlib import Path
from typing import Any, Literal

from spanlore import formats
from spanlore.backends.gpu import has_gpu
from spanlore.core.configuration import checked_settings
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.labels import LabelSource, read_labels
from spanlore.core.output import PathLike
from spanlore.formats.tables.frames import texts_of
from spanlore.knowledge.base import KnowledgeBase, store_of
from spanlore.model.classifiers import is_classifier
from spanlore.model.compiled import Compiled
from spanlore.model.exported import Exported
from spanlore.model.folder import check_target
from spanlore.model.hub import local_folder
from spanlore.model.model import Model
from spanlore.model.provenance import sentences_of
from spanlore.model.storage import read_classifier, read_model, write_model
from spanlore.scoring import Pair, Scores, score_pairs
from spanlore.scoring.evaluation import reported
from spanlore.text.cues import Cues


class Extractor:
    """Made by `spanlore.train` or `spanlore.load`. `notices` holds what those repaired or left out."""

    def __init__(self, model: Model, notices: Notices, name: str = "") -> None:
        self._model, self.notices, self._name = model, notices, name
        if model.knowledge and not model.predictor.looks_up and model.knowledge.terms is None:
            advice = "Train a span model or a tagger with --kb, so that it learns to"
            notices.add(
                "unused-knowledge", f"This model does not read the knowledge base's documents. {advice}."
            )

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._model.inventory.labels)

    @property
    def calibrated(self) -> bool:
        """Whether the scores of every layer are probabilities."""
        return bool(self._model.calibration) and not self._model.uncalibrated_layers

    @property
    def measurements(self) -> dict[str, Any]:
        """What was measured when this model was made, by `dev`, `folds`, `teach`, `distill` or `export`."""
        return self._model.measurements

    def extract(
        self, text: str | Document, *, min_score: float = 0.0, min_relation_score: float | None = None
    ) -> Document:
        """The text with the model's annotations, in place of any that it had."""
        return next(self.extract_many([text], min_score=min_score, min_relation_score=min_relation_score))

    def extract_many(
        self,
        texts: Iterable[Any],
        *,
        min_score: float = 0.0,
        min_relation_score: float | None = None,
        text_column: str | Sequence[str] | None = None,
    ) -> Iterator[Document]:
        """One document for each input, in order. Lazy: it reads at most 128 inputs ahead.

        `texts` holds strings, documents or dictionaries, or is a pandas frame, a series or a dictionary of texts.
        Their index or keys become the ids. `min_score` is for relations too, unless they have their own.
        """
        if isinstance(texts, str):
            raise SpanloreError("extract_many takes several texts. For one, call extract.")
        for least in (min_score, min_relation_score or 0):
            if not 0 <= least <= 1:
                raise SpanloreError(f"the least score is {least}, but scores run from 0 to 1.")
        for document in self._model.annotate(texts_of(texts, text_column)):
            yield document.at_least(min_score, min_relation_score)

    def evaluate(
        self, documents: formats.Source, *, report: PathLike | None = None, overwrite: bool = False
    ) -> Scores:
        """Scores against labelled documents. `report` names an HTML page of the scores and each error."""
        notices = Notices()
        pairs = self._pairs(formats.documents_of(documents, notices), notices)
        provenance = self._model.provenance
        met = {"training": provenance.names, "pretraining": set(provenance.pretraining_names)}
        seen = {phase: names for phase, names in met.items() if names}
        scorer = partial(
            score_pairs,
            notices=notices,
            seen=seen,
            symmetric=self._model.predictor.symmetric,
            calibrated=self._model.calibration,
        )
        name = self._name or f"a {self._model.weights.name} model on {self._model.settings.encoder}"
        return reported(pairs, scorer, report, overwrite, self._model.predictor.symmetric, name)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a folder that works offline and after a move. It includes the training examples; `export` does not."""
        model = self._model
        check_target(Path(path), overwrite)
        if not isinstance(model.weights, Compiled | Exported):
            from spanlore.model.compiling import compiled  # which needs torch

            model = compiled(model, self.notices)
        write_model(Path(path), model, overwrite)

    def _pairs(self, documents: Iterable[Document], notices: Notices) -> Iterator[Pair]:
        gold, inputs = tee(documents)
        store = self._model.store if self._model.predictor.looks_up else None
        for expected, found in zip(gold, self.extract_many(inputs), strict=True):
            sentences = list(sentences_of(expected))
            if any(map(self._model.provenance.has_seen, sentences)):
                message = "Gold documents with a sentence of the training examples, which flatters the scores"
                notices.add("seen-in-training", message, expected.place)
            if store and any(map(store.has_labelled, sentences)):
                message = (
                    "Gold documents with a sentence of the labelled knowledge, which flatters the scores"
                )
                notices.add("seen-in-knowledge", message, expected.place)
            yield expected, found


def load(
    path: PathLike,
    *,
    kb: KnowledgeBase | PathLike | Literal[False] | None = None,
    labels: LabelSource | None = None,
    lookup_budget: float | None = None,
    spelling_only: bool = False,
    cues: PathLike | Mapping[str, Sequence[str]] | None = None,
) -> Extractor:
    """Open a model folder or a Hugging Face Hub repository, on a GPU if there is one. It may be a token classifier.

    A model trained with a knowledge base reads that one again, unless `kb` is another or `False`.
    `labels`, a file or mapping of label words, asks a span model from `pretrain` for those labels alone, and
    a template model, or one trained from such a base, for them as well.
    `lookup_budget` is how much a sentence may read, as a multiple of its own length.
    With `spelling_only`, entities are linked to terms without a sentence encoder.
    `cues`, a file or mapping, replaces lists of the words that mark an entity as negated or uncertain.
    """
    if lookup_budget is not None and not 0 < lookup_budget <= 1000:
        raise SpanloreError(
            f"the lookup budget is {lookup_budget}. Give more than 0, up to 1000; or --no-kb."
        )
    changes: dict[str, Any] = {} if lookup_budget is None else {"lookup_budget": lookup_budget}
    changes |= {"sentence_encoder": ""} if spelling_only else {}
    if cues is not None:
        file, given = (None, cues) if isinstance(cues, Mapping) else (cues, {})
        changes |= {"attributes": True, "cues": checked_settings(Cues, {}, file, given)}
    place = local_folder(path)
    model = read_classifier(place, str(path), changes) if is_classifier(place) else read_model(place, changes)
    notices = Notices()
    if isinstance(model.weights, Compiled) and has_gpu():
        notices.add(
            "gpu", "Running the full weights on the GPU. An `export` runs on the CPU, and starts sooner."
        )
    if labels:
        if model.is_exported or not model.inventory.worded:
            raise SpanloreError(
                "only a template model, or a span model from `pretrain`, takes new labels by their words. "
                "Train on examples of them. A base from an earlier release must be pre-trained again."
            )
        model = model.asked_for(read_labels(labels))
    if kb is None and (remembered := model.provenance.knowledge_base) is not None:
        # A stranger's model must not choose which of the user's files to read.
        if place == Path(path) and remembered.exists():
            kb = remembered
        else:
            lost = f"The knowledge base {remembered.name} is gone, so nothing is looked up."
            notices.add("missing-knowledge", f"{lost} Pass --kb or --no-kb.")
    if kb:
        model = replace(model, store=store_of(kb))
    return Extractor(model, notices, str(path))


def calibration_notice(extractor: Extractor) -> str | None:
    """It names the layers, since a model of relations has probabilities for its entities."""
    layers = " and ".join(model_of(extractor).uncalibrated_layers)
    return (
        f"Scores are uncalibrated for {layers}: they rank results, but are no probabilities."
        if layers
        else None
    )


def model_of(
    source: Extractor | PathLike, kb: KnowledgeBase | PathLike | Literal[False] | None = None
) -> Model:
    """The model inside an extractor, or in a folder, which is opened with `kb`."""
    return (source if isinstance(source, Extractor) else load(source, kb=kb))._model
