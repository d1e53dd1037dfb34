"""A model without the text that it learnt from, or any path of this machine."""

from dataclasses import replace
from pathlib import Path

from spanlore.knowledge.example_summary import ExampleSummary
from spanlore.model.model import Model
from spanlore.model.provenance import Provenance
from spanlore.stages.taught_text import masked

_ENCODER_SETTINGS = ("encoder", "key_encoder", "sentence_encoder")


def without_training_text(model: Model) -> Model:
    old = model.provenance
    provenance = Provenance(
        knowledge_base=old.knowledge_base,
        is_base=old.is_base,
        summary=summary_of(model),
        masked_corrections=[*old.masked_corrections, *map(masked, old.corrections)],
    )
    return replace(model, provenance=provenance)


def summary_of(model: Model) -> ExampleSummary | None:
    """What prediction needs from its examples, as numbers."""
    provenance = model.provenance
    if provenance.summary or not provenance.examples:
        return provenance.summary
    return model.knowledge.summary if model.knowledge else ExampleSummary.of(provenance.examples)


def stored_settings(model: Model) -> dict[str, object]:
    """An encoder that came from a folder, and is now in the model's, is known by its name alone."""
    settings = model.settings.model_dump()
    for name, is_inside in zip(_ENCODER_SETTINGS, (True, model.keys, model.sentences), strict=True):
        source = settings.get(name)
        if is_inside and source and (Path(source).is_absolute() or Path(source).is_dir()):
            settings[name] = Path(source).resolve().name
    return settings
