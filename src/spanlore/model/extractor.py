"""The public object: a trained model."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, partial
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from spanlore import formats
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.labels import LabelSource, read_labels
from spanlore.core.output import PathLike
from spanlore.knowledge.base import KnowledgeBase
from spanlore.knowledge.retrieval.definitions import Definitions
from spanlore.knowledge.retrieval.retriever import Retriever
from spanlore.methods.span.prediction import SpanPredictor
from spanlore.methods.tagger.prediction import TaggerPredictor
from spanlore.model.hub import local_folder
from spanlore.model.provenance import Provenance
from spanlore.model.storage import Parts, read_model, takes_labels_by_words, with_labels, write_model
from spanlore.scoring import Pair, Scores, score_pairs
from spanlore.scoring.calibration import calibrated
from spanlore.scoring.evaluation import reported
from spanlore.stages.corrections import Corrections
from spanlore.text.layout import Layout

if TYPE_CHECKING:
    from spanlore.methods.catalogue import Method

_CHARACTERS_AT_ONCE = 30_000
_DOCUMENTS_AT_ONCE = 128


class Extractor:
    """Made by `spanlore.train` or `spanlore.load`. `notices` holds what those repaired or left out."""

    def __init__(
        self, parts: Parts, provenance: Provenance, kb: KnowledgeBase | None, notices: Notices
    ) -> None:
        self._parts, self._provenance, self._kb = parts, provenance, kb
        self._predictor = predictor = parts.predictor
        self._corrections = Corrections(provenance.corrections)
        self.notices = notices
        if kb is None:
            return
        if isinstance(predictor, TaggerPredictor) and provenance.keys is not None:
            predictor.retriever = Retriever(
                kb._store, provenance.examples, provenance.keys, predictor.settings
            )
        elif isinstance(predictor, SpanPredictor) and predictor.inventory.looks_up:
            predictor.retriever = Definitions(kb._store, provenance.examples, predictor.settings)
        else:
            advice = "only a span or tagger model that was trained with --kb looks names up"
            notices.add("unused-knowledge", f"The knowledge base is not read: {advice}.")
            self._kb = None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._predictor.inventory.labels)

    @property
    def calibrated(self) -> bool:
        """Whether scores were fitted to be probabilities, on a dev file or by cross-validation."""
        return bool(self._provenance.calibration)

    @property
    def measurements(self) -> dict[str, Any]:
        """What was measured when this model was made, by `dev`, `folds`, `teach`, `distill` or `export`."""
        return self._provenance.measurements

    def extract(self, text: str | Document, *, min_score: float = 0.0) -> Document:
        """The text with the model's annotations, in place of any that it had."""
        return next(self.extract_many([text], min_score=min_score))

    def extract_many(self, texts: Iterable[str | Document], *, min_score: float = 0.0) -> Iterator[Document]:
        """One document for each input, in order. Lazy: it reads at most 128 inputs ahead."""
        if isinstance(texts, str):
            raise SpanloreError("extract_many takes several texts. For one, call extract.")
        if not 0 <= min_score <= 1:
            raise SpanloreError(f"the least score is {min_score}, but scores run from 0 to 1.")
        for batch in batches(texts):
            for found in self._predictor.predict(batch):
                document = self._corrections.apply(calibrated(found, self._provenance.calibration))
                yield document.at_least(min_score)

    def evaluate(
        self, documents: formats.Source, *, report: PathLike | None = None, overwrite: bool = False
    ) -> Scores:
        """Scores against labelled documents. `report` names an HTML page of the scores and each error."""
        notices = Notices()
        pairs = self._pairs(formats.documents_of(documents, notices), notices)
        stages = {"training": self._provenance.names, "pretraining": set(self._provenance.pretraining_names)}
        seen = {stage: names for stage, names in stages.items() if names}
        scorer = partial(
            score_pairs,
            notices=notices,
            seen=seen,
            symmetric=self._predictor.symmetric,
            calibrated=self.calibrated,
        )
        return reported(pairs, scorer, report, overwrite)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a folder that works offline and after a move. It includes the training examples."""
        write_model(Path(path), self._parts, self._provenance, overwrite)

    @property
    def _method(self) -> "Method":
        if self._parts.method is None:
            raise SpanloreError(
                "an exported model can only extract. Use the model that it was exported from."
            )
        return self._parts.method

    def _note(self, **facts: Any) -> None:
        self._provenance = replace(self._provenance, **facts)

    def _pairs(self, documents: Iterable[Document], notices: Notices) -> Iterator[Pair]:
        gold, inputs = tee(documents)
        for expected, found in zip(gold, self.extract_many(inputs), strict=True):
            sentences = list(_sentences(expected))
            if any(map(self._has_seen, sentences)):
                message = "Gold documents with a sentence of the training examples, which flatters the scores"
                notices.add("seen-in-training", message, expected.place)
            if self._kb and any(map(self._kb._store.has_labelled, sentences)):
                message = (
                    "Gold documents with a sentence of the labelled knowledge, which flatters the scores"
                )
                notices.add("seen-in-knowledge", message, expected.place)
            yield expected, found

    def _has_seen(self, sentence: str) -> bool:
        return _unspaced(sentence) in self._known_sentences

    @cached_property
    def _known_sentences(self) -> set[str]:
        return {
            _unspaced(sentence) for document in self._provenance.examples for sentence in _sentences(document)
        }


def load(
    path: PathLike,
    *,
    kb: KnowledgeBase | PathLike | Literal[False] | None = None,
    labels: LabelSource | None = None,
    lookup_budget: float | None = None,
) -> Extractor:
    """Open a model folder or a Hugging Face Hub repository, on a GPU if there is one.

    A model trained with a knowledge base reads that one again, unless `kb` is another or `False`.
    `labels`, a file or mapping of label words, asks a template or pre-trained span model for further labels.
    `lookup_budget` is how much a sentence may read, as a multiple of its own length.
    """
    if lookup_budget is not None and not 0 < lookup_budget <= 1000:
        raise SpanloreError(
            f"the lookup budget is {lookup_budget}. Give more than 0, up to 1000; or --no-kb."
        )
    changes = {} if lookup_budget is None else {"lookup_budget": lookup_budget}
    place = local_folder(path)
    parts, provenance = read_model(place, changes)
    if labels:
        if parts.method is None or not takes_labels_by_words(parts.method):
            raise SpanloreError(
                "only a template model, or a span model from `pretrain`, takes new labels by their words. "
                "Train on examples of them."
            )
        parts = Parts.of(with_labels(parts.method, read_labels(labels)), provenance.keys)
    notices = Notices()
    if kb is None and provenance.knowledge_base is not None:
        # A stranger's model must not choose which of the user's files to read.
        if place == Path(path) and provenance.knowledge_base.exists():
            kb = provenance.knowledge_base
        else:
            lost = f"The knowledge base {provenance.knowledge_base} is gone, so nothing is looked up."
            notices.add("missing-knowledge", f"{lost} Pass --kb or --no-kb.")
    return Extractor(parts, provenance, opened(kb or None), notices)


def opened(kb: KnowledgeBase | PathLike | None) -> KnowledgeBase | None:
    """A knowledge base that is known to exist and to be readable."""
    if kb is not None:
        kb = kb if isinstance(kb, KnowledgeBase) else KnowledgeBase(kb)
        kb._store.rows("SELECT 1")
    return kb


def model_of(source: Extractor | PathLike, kb: Literal[False] | None = None) -> Extractor:
    return source if isinstance(source, Extractor) else load(source, kb=kb)


def batches(texts: Iterable[str | Document]) -> Iterator[list[Document]]:
    held: list[Document] = []
    characters = 0
    for text in texts:
        held.append(text if isinstance(text, Document) else Document(text))
        characters += len(held[-1].text)
        if characters >= _CHARACTERS_AT_ONCE or len(held) == _DOCUMENTS_AT_ONCE:
            yield held
            held, characters = [], 0
    yield held


def _sentences(document: Document) -> Iterator[str]:
    layout = Layout.of(document)
    return map(layout.text_of, layout.sentence_ranges())


def _unspaced(text: str) -> str:
    return "".join(text.split())
