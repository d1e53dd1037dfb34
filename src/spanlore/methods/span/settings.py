"""What the user may choose for the span method, what it takes from the data, and its presets."""

from collections.abc import Collection, Sequence
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from spanlore.knowledge.terms.trust import Trust
from spanlore.methods.candidates import OVERLAPS
from spanlore.methods.protocol import Inventory
from spanlore.methods.settings import TrainingSettings
from spanlore.methods.span.relation_types import joined_types
from spanlore.scoring.calibration import Calibration

_ENOUGH_ENTITIES = _ENOUGH_RECORDS = 2000
_FEW_SENTENCES = 400
# Fine-tuning makes a model overconfident in much the same way on any data. These were fitted on dev files.
PRESENCE_MAP, LABEL_MAP = Calibration(0.25, 0.85), Calibration(0.62, -0.38)
_RELATION_MAP = Calibration(0.35, -0.9)
_LONG_TRAINED_MAP = Calibration(0.87, -0.65)  # pairs take more epochs, which leave entities surer still


class SpanSettings(TrainingSettings):
    max_width: int | None = Field(None, ge=1, le=256)
    span_vectors: Literal["projected", "ends"] = "projected"
    hidden_size: int = Field(256, ge=1, le=4096)
    scorer_size: int = Field(150, ge=1, le=4096)
    dropout: float = Field(0.1, ge=0, lt=1)
    threshold: float | None = Field(None, gt=0, lt=1)
    teaching_epochs: int = Field(3, ge=0)
    recurring_names: float = Field(0.7, ge=0, le=1)
    caseless_share: float = Field(0.2, ge=0, le=1)
    mark_capitals: bool = True
    invented_share: float = Field(0.2, ge=0, le=1)
    draft_recall: float = Field(0.7, gt=0, le=1)
    draft_mistyped: float = Field(0.15, ge=0, lt=1)
    hidden_terms: float = Field(0.8, ge=0, le=1)

    prompts: bool = True
    unsure_below: float = Field(0.99, ge=0)
    lookup_budget: float | None = Field(1.5, gt=0)

    relation_threshold: float = Field(0.3, gt=0, lt=1)
    spans_per_word: float = Field(0.3, gt=0, le=2)
    supervised_pruning: bool = True
    pair_features: bool = True
    pair_markers: bool = True
    treebank_brackets: bool = True
    coreference_update: bool = False
    coreference_reach: int = Field(400, ge=1, le=5000)
    relations_need_entities: bool = True
    symmetric: tuple[str, ...] = ()

    sampler: Literal["none", "under", "over", "hard", "hard+over"] = "none"
    negatives: int = Field(50, ge=1)
    easy_negatives: int = Field(10, ge=0)
    sample_feeds_pruner: bool = False
    smote_neighbours: int = Field(10, ge=1)
    smote_positives: int = Field(10, ge=1, le=1000)

    def batch_size_for(self, sentences: int, effort: float = 1) -> int:
        """Few examples need more steps, unless a task's many epochs give them those."""
        few_steps = sentences < _FEW_SENTENCES and effort < 2
        return self.batch_size or (4 if few_steps else super().batch_size_for(sentences))

    @model_validator(mode="before")
    @classmethod
    def _dependent_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        """With lookup, a dev check costs as much as several epochs; `patience` needs more of them to act on."""
        return given if given.get("patience") else {"dev_checks": 2} | given


class SpanInventory(Inventory):
    """A layer is learnt if the training data has an example of it."""

    max_width: int
    lone_sentences: bool
    relation_reach: int = 0  # how many sentences apart two arguments may be
    # By relation, the entity labels of its heads and tails in training. One that is not listed may join any.
    relation_types: dict[str, list[tuple[str, str]]] = Field(default_factory=dict)
    marker: int | None = None  # the subword of which markers are made, if training reads pairs with them
    mask: int | None = None  # the subword that prompts ask for, if the model reads them
    marks_capitals: bool = False
    # For a label that it learnt, its share in each that it gives.
    label_mapping: dict[str, dict[str, float]] = Field(default_factory=dict)
    maps_scores: bool = True  # by `PRESENCE_MAP` and `LABEL_MAP`
    by_words: bool = (
        False  # whether it gives labels that it never learnt, and so leaves all labels to its prompts
    )
    record_reach: int = 0  # how many sentences from its anchor a field may be
    records_seen: int = _ENOUGH_RECORDS
    single_roles: Sequence[str] = ()  # those that a record has at most once
    trust: Trust | None = None  # in the term lists that it was trained with
    entities_seen: int = _ENOUGH_ENTITIES  # in training, with those of the models that it comes from

    @property
    def has_pairs(self) -> bool:
        return bool(self.relation_labels) or self.coreference or bool(self.record_roles)

    @property
    def learnt_labels(self) -> list[str]:
        """Those of the classifier."""
        if self.by_words:
            return sorted(self.label_mapping)
        given = {label for shares in self.label_mapping.values() for label in shares}
        return sorted({*self.label_mapping, *(label for label in self.labels if label not in given)})

    @property
    def answers(self) -> list[str]:
        """What a prompt chooses from: the labels that are given, and then any that were learnt and are not."""
        return [*self.labels, *(sorted({*self.label_mapping} - {*self.labels}) if self.by_words else ())]

    @property
    def roles(self) -> list[str]:
        return sorted({role for roles in self.record_roles.values() for role in roles})

    @property
    def record_practice(self) -> float:
        """From 0 to 1. A model that has seen few records is too sure of its fields, and that a word is no anchor."""
        return min(1, self.records_seen / _ENOUGH_RECORDS)

    def usual_calibration(self) -> dict[str, Calibration]:
        """Decoding has mapped the entities' scores already."""
        maps = {}
        if self.labels and self.maps_scores and not self.by_words:
            maps["entities"] = (
                _LONG_TRAINED_MAP if self.relation_labels or self.coreference else Calibration()
            )
        if self.relation_labels:
            maps["relations"] = _RELATION_MAP
        if self.record_roles:
            maps["records"] = Calibration(0.2 + 0.4 * self.record_practice, 0.1 - 0.45 * self.record_practice)
        return maps

    def asked_for(self, labels: Collection[str], alone: bool) -> Self:
        """The classifier then says only whether a span is a name."""
        given = sorted({*labels, *(() if alone else self.labels)})
        if given == self.labels:
            return self
        shares = {label: dict.fromkeys(given, 1 / len(given)) for label in self.learnt_labels}
        changes = {"labels": given, "label_mapping": shares, "by_words": True}
        return self.model_copy(update=changes | ({"relation_types": {}} if alone else {}))

    def joined(self, new: "SpanInventory") -> "SpanInventory":
        """With room for all that `new` holds."""
        widened = self.asked_for(new.labels, alone=False) if self.by_words else self
        return widened.model_copy(
            update={
                "labels": sorted({*self.labels, *new.labels}),
                "max_width": max(self.max_width, new.max_width),
                "overlap": max(self.overlap, new.overlap, key=OVERLAPS.index),
                "relation_labels": sorted({*self.relation_labels, *new.relation_labels}),
                "relation_types": {
                    label: pairs
                    for label, pairs in joined_types(self.relation_types, new.relation_types).items()
                    if label in self.relation_types or label not in self.relation_labels
                },
                "relation_reach": max(self.relation_reach, new.relation_reach),
                "coreference": self.coreference or new.coreference,
                "record_roles": {
                    label: sorted({*self.record_roles.get(label, ()), *new.record_roles.get(label, ())})
                    for label in sorted({*self.record_roles, *new.record_roles})
                },
                "records_seen": self.records_seen + new.records_seen,
                "record_reach": max(self.record_reach, new.record_reach),
                "single_roles": sorted(
                    {*self.single_roles, *new.single_roles}
                    - {role for one in (self, new) for role in one.roles if role not in one.single_roles}
                ),
                "maps_scores": True,
                "entities_seen": self.entities_seen + new.entities_seen,
            }
        )


def entity_threshold(settings: SpanSettings, inventory: SpanInventory) -> float:
    """A model that has seen few entities is too sure that a new name is none, and so is one asked for new labels.

    A sampler already leans the other way. A doubtful span would also cost more where it may overlap its
    rivals, or be a relation's argument.
    """
    plain = settings.sampler == "none" and inventory.overlap == "flat" and not inventory.has_pairs
    share = min(1, inventory.entities_seen / _ENOUGH_ENTITIES) if plain else 1
    return settings.threshold or max(0.03, (0.1 if inventory.by_words else 0.4) * share)


PRESETS: dict[str, dict[str, Any]] = {
    "span-sampling": {
        "encoder": "allenai/scibert_scivocab_uncased",
        "max_width": 10,
        "span_vectors": "ends",
        "spans_per_word": 0.5,
        "supervised_pruning": False,
        "pair_features": False,
        "pair_markers": False,
        "treebank_brackets": False,
        "coreference_update": True,
        "relations_need_entities": False,
        "sampler": "hard",
        "sample_feeds_pruner": True,
        "threshold": 0.5,
        "relation_threshold": 0.5,
        "train_word_embeddings": True,
        "abbreviations": False,
        "recurring_names": 0.0,
        "caseless_share": 0.0,
        "mark_capitals": False,
        "invented_share": 0.0,
        "prompts": False,
    },
    "accurate": {"encoder": "roberta-large", "learning_rate": 2.5e-5},
}
