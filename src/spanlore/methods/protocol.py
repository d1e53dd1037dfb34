"""What extraction knows of a method. `trainable.py` has what training knows besides."""

from collections.abc import Collection, Sequence
from typing import Any, Protocol, Self

from pydantic import BaseModel

from spanlore.core.document import Document
from spanlore.knowledge.sources import Knowledge
from spanlore.methods.candidates import Overlap
from spanlore.methods.settings import TrainingSettings
from spanlore.scoring.calibration import Calibration
from spanlore.text.affixes import affixes_in, without_affixes
from spanlore.text.layout import Layout

_ODD_SHARE = 0.002  # of entities, that may cross a wall without taking it away from the rest


class Inventory(BaseModel):
    """What a model can give. It follows from the data, and is saved with the model."""

    labels: list[str]
    overlap: Overlap = "flat"
    relation_labels: list[str] = []
    record_roles: dict[str, list[str]] = {}  # by a record's label
    coreference: bool = False
    worded: bool = False  # whether it takes new labels by their words
    line_walls: bool = False  # whether its entities end with a list's line or a table's cell
    prefixes: list[str] = []  # that its entities leave out of a word
    suffixes: list[str] = []

    def laid_out(self, layout: Layout) -> Layout:
        """As the model reads it, in training and extraction."""
        layout = (
            without_affixes(layout, self.prefixes, self.suffixes)
            if self.prefixes or self.suffixes
            else layout
        )
        return layout.with_line_walls() if self.line_walls else layout

    @property
    def is_imported(self) -> bool:
        """Whether the model was trained elsewhere, and so has no method of ours to go on with."""
        return False

    def usual_calibration(self) -> dict[str, Calibration]:
        """By layer, what serves where no held-out data says better."""
        return {}

    def asked_for(self, labels: Collection[str], alone: bool) -> Self:
        """With labels that it knows only by their words; `alone`, in place of the others, if the method can."""
        return self.model_copy(update={"labels": sorted({*self.labels, *labels})})


def reading_of(layouts: Sequence[Layout]) -> dict[str, Any]:
    """The part of any inventory that says where the data's entities may begin and end."""
    prefixes, suffixes = affixes_in(layouts)
    inside = sum(
        len(layout.inside_entities() & {*layout.with_line_walls().walls} - {*layout.walls})
        for layout in layouts
    )
    entities = sum(len(layout.document.entities or ()) for layout in layouts)
    return {"line_walls": inside <= _ODD_SHARE * entities, "prefixes": prefixes, "suffixes": suffixes}


class Predictor(Protocol):
    """Documents in, annotated documents out."""

    looks_up: bool  # whether it reads the knowledge base's documents

    @property
    def symmetric(self) -> Sequence[str]:
        """The relation labels without direction."""

    def predict(self, documents: Sequence[Document]) -> list[Document]: ...


class Weights(Protocol):
    """All that extraction needs of a method, on torch or exported."""

    name: str

    @property
    def settings(self) -> TrainingSettings: ...

    @property
    def inventory(self) -> Inventory: ...

    def predictor_for(self, knowledge: Knowledge | None) -> Predictor: ...
