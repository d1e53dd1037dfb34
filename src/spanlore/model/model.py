"""A model as a plain value: a method's predictor, the stages that follow it, and what they read."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from spanlore.core.document import Document
from spanlore.core.errors import SpanloreError
from spanlore.knowledge.consulted import Knowledge
from spanlore.knowledge.keys import KeyEncoder
from spanlore.knowledge.meanings import SentenceEncoder
from spanlore.knowledge.store import Store
from spanlore.methods.protocol import Inventory, Method, Predictor
from spanlore.model.exported import Exported
from spanlore.model.provenance import Provenance
from spanlore.scoring.calibration import Calibration
from spanlore.stages import Stage
from spanlore.stages.abbreviations import with_abbreviations
from spanlore.stages.calibration import calibrated
from spanlore.stages.corrections import Corrections
from spanlore.stages.links import with_links

_CHARACTERS_AT_ONCE = 30_000
_DOCUMENTS_AT_ONCE = 128

# In the order in which they run. A line gives `None` for a model that does without its stage.
STAGES: tuple[Callable[["Model"], Stage | None], ...] = (
    lambda model: partial(calibrated, maps=model.calibration),
    lambda model: with_abbreviations if model.settings.abbreviations else None,
    lambda model: Corrections(model.provenance.corrections, model.inventory.overlap != "flat"),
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

    weights: Method | Exported
    provenance: Provenance = field(default_factory=Provenance)
    store: Store | None = None
    keys: KeyEncoder | None = None
    sentences: SentenceEncoder | None = None
    calibration: dict[str, Calibration] = field(default_factory=dict)
    measurements: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.is_exported:
            self.method.encoder.set_precision(self.settings.precision)

    @property
    def is_exported(self) -> bool:
        return isinstance(self.weights, Exported)

    @property
    def method(self) -> Method:
        if isinstance(self.weights, Exported):
            raise SpanloreError(
                "an exported model can only extract. Use the model that it was exported from."
            )
        return self.weights

    @property
    def settings(self) -> Any:
        return self.weights.settings

    @property
    def inventory(self) -> Inventory:
        inventory: Inventory = self.weights.inventory
        return inventory

    @cached_property
    def knowledge(self) -> Knowledge | None:
        if self.store is None:
            return None
        sentences = self.sentences or SentenceEncoder.named(
            self.settings.sentence_encoder, self.settings.precision
        )
        return Knowledge(self.store, self.provenance.examples, self.keys, sentences)

    @cached_property
    def predictor(self) -> Predictor:
        return self.weights.predictor_for(self.knowledge)

    @cached_property
    def stages(self) -> list[Stage]:
        return [stage for build in STAGES if (stage := build(self))]

    def annotate(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        for batch in batches(texts):
            for document in self.predictor.predict(batch):
                for stage in self.stages:
                    document = stage(document)
                yield document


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
