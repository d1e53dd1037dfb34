"""A model as a plain value: a method's predictor, the stages that follow it, and what they read."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, cast

from spanlore.core.batching import batched
from spanlore.core.document import Document
from spanlore.core.errors import SpanloreError
from spanlore.core.labels import LabelMeaning, label_words
from spanlore.formats.tables.frames import texts_of
from spanlore.knowledge.keys import KeyEncoder
from spanlore.knowledge.meanings import SentenceEncoder
from spanlore.knowledge.sources import Knowledge
from spanlore.knowledge.store import Store
from spanlore.methods.catalogue import with_labels
from spanlore.methods.protocol import Inventory, Predictor, Weights
from spanlore.methods.settings import TrainingSettings
from spanlore.methods.trainable import Method
from spanlore.model.compiled import Compiled
from spanlore.model.exported import Exported
from spanlore.model.provenance import Provenance
from spanlore.scoring.calibration import Calibration
from spanlore.stages import Stage
from spanlore.stages.abbreviations import with_abbreviations
from spanlore.stages.attribute_classifier import AttributeClassifier
from spanlore.stages.attributes import Attributes
from spanlore.stages.calibration import calibrated
from spanlore.stages.corrections import Corrections
from spanlore.stages.links import with_links
from spanlore.stages.values import with_values

_CHARACTERS_AT_ONCE = 30_000
_DOCUMENTS_AT_ONCE = 128

# In the order in which they run. A line gives `None` for a model that does without its stage.
STAGES: tuple[Callable[["Model"], Stage | None], ...] = (
    lambda model: partial(calibrated, maps=model.calibration),
    lambda model: with_abbreviations if model.settings.abbreviations else None,
    lambda model: Corrections(
        [*model.provenance.masked_corrections, *model.provenance.corrections],
        model.inventory.overlap != "flat",
    ),
    lambda model: Attributes(model.settings.cues, model.attributes) if model.settings.attributes else None,
    lambda model: with_values if model.inventory.record_roles else None,
    lambda model: (
        partial(with_links, knowledge=model.knowledge, labels=model.inventory.labels)
        if model.knowledge
        else None
    ),
)


@dataclass(frozen=True)
class Model:
    """`store` is the knowledge base in use, and `keys` the encoder by which a tagger searches it.

    `sentences` is the sentence encoder that it keeps in its folder. Without one, it opens one by name if need be.
    """

    weights: Weights
    provenance: Provenance = field(default_factory=Provenance)
    store: Store | None = None
    keys: KeyEncoder | None = None
    sentences: SentenceEncoder | None = None
    calibration: dict[str, Calibration] = field(default_factory=dict)
    measurements: dict[str, Any] = field(default_factory=dict)
    attributes: Sequence[AttributeClassifier] = ()  # those that were learnt

    def __post_init__(self) -> None:
        if not isinstance(self.weights, Exported | Compiled):
            self.method.encoder.set_precision(self.settings.precision)

    @property
    def is_exported(self) -> bool:
        return isinstance(self.weights, Exported)

    @property
    def method(self) -> Method:
        if self.is_exported:
            raise SpanloreError(
                "an exported model can only extract. Use the model that it was exported from."
            )
        return self.weights.method if isinstance(self.weights, Compiled) else cast(Method, self.weights)

    @property
    def settings(self) -> TrainingSettings:
        return self.weights.settings

    @property
    def inventory(self) -> Inventory:
        return self.weights.inventory

    @property
    def uncalibrated_layers(self) -> list[str]:
        """Those that it gives with scores that are no probabilities."""
        given = {
            "entities": self.inventory.labels,
            "relations": self.inventory.relation_labels,
            "records": self.inventory.record_roles,
        }
        return [layer for layer, labels in given.items() if labels and layer not in self.calibration]

    @cached_property
    def knowledge(self) -> Knowledge | None:
        if self.store is None:
            return None
        return Knowledge(
            self.store, self.provenance.examples, self.keys, self._sentence_encoder(), self.provenance.summary
        )

    @cached_property
    def predictor(self) -> Predictor:
        return self.weights.predictor_for(self.knowledge)

    @cached_property
    def stages(self) -> list[Stage]:
        return [stage for build in STAGES if (stage := build(self))]

    def asked_for(self, labels: Mapping[str, LabelMeaning]) -> "Model":
        """A base gives these labels alone, and its examples, which have others, stay behind. Any other adds them."""
        label_words(labels, labels)  # no two may read the same
        inventory = self.inventory.asked_for(labels, alone=self.provenance.is_base)
        keeps_examples = set(inventory.labels) >= set(self.inventory.labels)
        provenance = (
            self.provenance if keeps_examples else replace(self.provenance, trained_on=tuple, summary=None)
        )
        calibration = self.calibration if inventory == self.inventory else {}
        return replace(
            self,
            weights=with_labels(self.method, labels, inventory),
            calibration=calibration,
            provenance=provenance,
        )

    def _sentence_encoder(self) -> SentenceEncoder | None:
        return self.sentences or SentenceEncoder.named(
            self.settings.sentence_encoder, self.settings.precision
        )

    def annotate(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        for batch in batches(texts):
            yield from map(self.staged, self.predictor.predict(batch))

    def staged(self, document: Document) -> Document:
        for stage in self.stages:
            document = stage(document)
        return document


def batches(texts: Iterable[str | Document]) -> Iterator[list[Document]]:
    return batched(
        texts_of(texts), _CHARACTERS_AT_ONCE, lambda document: len(document.text), _DOCUMENTS_AT_ONCE
    )
