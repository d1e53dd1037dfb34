"""The public object: a trained model."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import tee
from pathlib import Path
from typing import Literal

from safetensors.torch import load_file, save_file

from spanlore import formats
from spanlore.document import Document
from spanlore.errors import Notices, SpanloreError
from spanlore.evaluation import reported
from spanlore.knowledge_base import KnowledgeBase
from spanlore.labels import LabelMeaning, LabelSource, read_labels
from spanlore.lookup.keys import KeyEncoder
from spanlore.lookup.retriever import Retriever
from spanlore.methods.catalogue import KINDS, Method, name_of
from spanlore.methods.tagger.method import TaggerMethod
from spanlore.nn.encoder import Encoder
from spanlore.nn.hardware import best_device
from spanlore.output import PathLike
from spanlore.runtime import folder
from spanlore.scoring import Pair, Scores, score_pairs
from spanlore.text.layout import Layout

_CHARACTERS_AT_ONCE = 30_000
_DOCUMENTS_AT_ONCE = 128


@dataclass(frozen=True)
class Provenance:
    """What a model learnt from. `keys` and `knowledge_base` are set if it learnt to look names up."""

    examples: Sequence[Document]
    pretraining_names: Collection[str] = ()
    keys: KeyEncoder | None = None
    knowledge_base: Path | None = None

    @property
    def names(self) -> set[str]:
        return {entity.text for document in self.examples for entity in document.entities or ()}


class Extractor:
    """Made by `spanlore.train` or `spanlore.load`. `notices` holds what those repaired or left out."""

    def __init__(
        self, method: Method, provenance: Provenance, kb: KnowledgeBase | None, notices: Notices
    ) -> None:
        self._method, self._provenance, self._kb = method, provenance, kb
        self.notices = notices
        method.encoder.set_precision(method.settings.precision)
        if kb is not None and provenance.keys is not None and isinstance(method, TaggerMethod):
            method.retriever = Retriever(kb._store, provenance.examples, provenance.keys, method.settings)
        elif kb is not None:
            advice = "only a model trained with --method tagger and --kb looks names up"
            notices.add("unused-knowledge", f"The knowledge base is not read: {advice}.")
            self._kb = None

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._method.inventory.labels)

    def extract(self, text: str | Document) -> Document:
        """The text with the model's annotations, in place of any that it had."""
        return next(self.extract_many([text]))

    def extract_many(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """One document for each input, in order. Lazy: it reads at most 128 inputs ahead."""
        if isinstance(texts, str):
            raise SpanloreError("extract_many takes several texts. For one, call extract.")
        held: list[Document] = []
        characters = 0
        for text in texts:
            held.append(text if isinstance(text, Document) else Document(text))
            characters += len(held[-1].text)
            if characters >= _CHARACTERS_AT_ONCE or len(held) == _DOCUMENTS_AT_ONCE:
                yield from self._method.predict(held)
                held, characters = [], 0
        yield from self._method.predict(held)

    def evaluate(
        self, documents: formats.Source, *, report: PathLike | None = None, overwrite: bool = False
    ) -> Scores:
        """Scores against labelled documents. `report` names an HTML page of the scores and each error."""
        notices = Notices()
        pairs = self._pairs(formats.documents_of(documents, notices), notices)
        stages = {"training": self._provenance.names, "pretraining": set(self._provenance.pretraining_names)}
        seen = {stage: names for stage, names in stages.items() if names}
        scorer = partial(score_pairs, notices=notices, seen=seen, symmetric=self._method.symmetric)
        return reported(pairs, scorer, report, overwrite)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a folder that works offline and after a move. It includes the training examples."""
        method, provenance = self._method, self._provenance
        manifest = folder.Manifest(
            method=name_of(method),
            settings=method.settings.model_dump(),
            inventory=method.inventory.model_dump(),
            knowledge_base=provenance.knowledge_base,
        )
        with folder.writing(Path(path), manifest, overwrite) as draft:
            method.encoder.save(draft / folder.ENCODER)
            save_file(method.heads.state_dict(), draft / folder.HEADS)
            if provenance.keys:
                provenance.keys.encoder.save(draft / folder.KEY_ENCODER)
            if provenance.examples:
                formats.write(provenance.examples, draft / folder.EXAMPLES)
            if provenance.pretraining_names:
                (draft / folder.PRETRAINING_NAMES).write_text(
                    json.dumps(sorted(provenance.pretraining_names))
                )

    def _pairs(self, documents: Iterable[Document], notices: Notices) -> Iterator[Pair]:
        gold, inputs = tee(documents)
        for expected, found in zip(gold, self.extract_many(inputs), strict=True):
            sentences = list(_sentences(expected))
            if not self._known_sentences.isdisjoint(map(_unspaced, sentences)):
                message = "Gold documents with a sentence of the training examples, which flatters the scores"
                notices.add("seen-in-training", message, expected.place)
            if self._kb and any(map(self._kb._store.has_labelled, sentences)):
                message = (
                    "Gold documents with a sentence of the labelled knowledge, which flatters the scores"
                )
                notices.add("seen-in-knowledge", message, expected.place)
            yield expected, found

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
) -> Extractor:
    """Open a model folder, on a GPU if there is one.

    A model trained with a knowledge base reads that one again, unless `kb` is another or `False`.
    `labels`, a file or mapping of label words, asks a template model for further labels.
    """
    method, provenance = _read_model(Path(path), read_labels(labels) if labels else {})
    notices = Notices()
    if kb is None and provenance.knowledge_base is not None:
        if provenance.knowledge_base.exists():
            kb = provenance.knowledge_base
        else:
            lost = f"The knowledge base {provenance.knowledge_base} is gone, so nothing is looked up."
            notices.add("missing-knowledge", f"{lost} Pass --kb or --no-kb.")
    return Extractor(method, provenance, opened(kb or None), notices)


def opened(kb: KnowledgeBase | PathLike | None) -> KnowledgeBase | None:
    """A knowledge base that is known to exist and to be readable."""
    if kb is not None:
        kb = kb if isinstance(kb, KnowledgeBase) else KnowledgeBase(kb)
        kb._store.rows("SELECT 1")
    return kb


def _read_model(path: Path, labels: dict[str, LabelMeaning]) -> tuple[Method, Provenance]:
    manifest = folder.read_manifest(path)
    if manifest.method not in KINDS:
        raise SpanloreError(f"uses an unknown method, {manifest.method!r}. Upgrade spanlore.", str(path))
    kind = KINDS[manifest.method]
    if labels and not kind.generative:
        raise SpanloreError(
            "only a template model takes new labels by their words. Train on examples of them."
        )
    examples, names, keys = (
        path / name for name in (folder.EXAMPLES, folder.PRETRAINING_NAMES, folder.KEY_ENCODER)
    )
    try:
        settings, inventory = kind.settings(**manifest.settings), kind.inventory(**manifest.inventory)
        settings = settings.model_copy(update={"labels": settings.labels | labels})
        inventory = inventory.model_copy(update={"labels": sorted({*manifest.inventory["labels"], *labels})})
        method = kind.build(Encoder(str(path / folder.ENCODER), kind.generative), settings, inventory)
        method.heads.load_state_dict(load_file(path / folder.HEADS))
        pretraining_names = json.loads(names.read_bytes()) if names.exists() else ()
    except (ValueError, KeyError, RuntimeError) as error:
        raise folder.damaged(path, "its files do not fit one another") from error
    return method.to(best_device()).eval(), Provenance(
        examples=formats.read(examples) if examples.exists() else (),
        pretraining_names=pretraining_names,
        keys=KeyEncoder.named(str(keys), settings.precision) if keys.exists() else None,
        knowledge_base=manifest.knowledge_base,
    )


def _sentences(document: Document) -> Iterator[str]:
    layout = Layout.of(document)
    return map(layout.text_of, layout.sentence_ranges())


def _unspaced(text: str) -> str:
    return "".join(text.split())
