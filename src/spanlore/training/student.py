"""A student before it has learnt: its settings, its encoder and its heads."""

from typing import Any

from spanlore.backends.torch.encoder import Encoder
from spanlore.backends.torch.hardware import best_device
from spanlore.core.configuration import checked_settings
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.output import PathLike
from spanlore.knowledge.sources import Knowledge
from spanlore.methods.span.method import SpanMethod
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.methods.trainable import Setup
from spanlore.model.model import Model
from spanlore.text.layout import Layout
from spanlore.training.teacher import TERMS_ALONE

_RECIPE = {
    "epochs": None,
    "learning_rate": 1.5e-4,
    "batch_size": 16,
    "frozen_layers": 0,
    "patience": None,
    "sampler": "none",
}
_IMITATING = {"learning_rate": 1.2e-4, "head_learning_rate": 1e-4, "batch_size": 8, "warmup": 0.05}
_HEAD_SHAPES = {"hidden_size", "scorer_size", "span_vectors", "pair_features", "coreference_update"}
_TAKEN = ("marker", "mask", "marks_capitals", "trust", "worded", "label_mapping", "by_words")
_USUAL_SHARE = 0.25


def student_encoder(
    teacher: Model, base: Model | None, name: PathLike | None, layers: int | None, notices: Notices
) -> tuple[Encoder, float | None]:
    """With the share of its running time to which it is still to be pruned, if any."""
    source, is_own = base or teacher, name is None and base is None
    if name is None and source.weights.name == "template":
        raise SpanloreError("a template model has no encoder to prune. Name the student's with --encoder.")
    encoder = source.method.encoder.copy() if name is None else Encoder(str(name))
    if layers is not None and not 1 <= layers <= encoder.depth:
        raise SpanloreError(f"--layers is {layers}. Give from 1 to the encoder's {encoder.depth}.")
    kept = layers or (max(1, _USUAL_SHARE * encoder.depth) if is_own else encoder.depth)
    if is_own and encoder.can_be_pruned:
        return encoder, kept / encoder.depth
    if is_own:
        notices.add(
            "not-pruned",
            f"This encoder ({encoder.model.config.model_type}) cannot be pruned, so the student is its lowest "
            "layers. The BERT, DistilBERT, RoBERTa, XLM-R and ModernBERT families can be.",
        )
    encoder.keep_lowest(int(kept))
    return encoder, None


def can_imitate(teacher: Model, settings: SpanSettings) -> bool:
    """Whether the teacher's heads can serve the student as they are, with no prompts to learn."""
    theirs, inventory = teacher.settings, teacher.inventory
    return (
        isinstance(inventory, SpanInventory)
        and not (inventory.label_mapping or settings.prompts)
        and theirs.model_dump(include=_HEAD_SHAPES) == settings.model_dump(include=_HEAD_SHAPES)
    )


def student_settings(
    teacher: Model, is_pruned: bool, has_terms: bool, config: PathLike | None, overrides: dict[str, Any]
) -> SpanSettings:
    """Only a base needs prompts, to read label words. Another student's span head learns what they answered."""
    stored = teacher.settings.model_dump()
    if not isinstance(teacher.settings, SpanSettings):
        stored = {name: stored[name] for name in ("encoder", "attributes", "cues")}
    defaults = stored | _RECIPE | {"prompts": teacher.provenance.is_base} | (TERMS_ALONE if has_terms else {})
    settings = checked_settings(SpanSettings, defaults, config, overrides)
    if is_pruned and can_imitate(teacher, settings):
        return checked_settings(SpanSettings, defaults | _IMITATING, config, overrides)
    return settings


def new_student(
    teacher: Model,
    source: Model | None,
    body: Encoder,
    settings: SpanSettings,
    terms: Knowledge | None,
    layouts: list[Layout],
) -> SpanMethod:
    """It gives what the teacher does, and starts with the heads of `source`, from which the `body` is."""
    earlier, marker = source.inventory if source else None, body.marker if settings.prompts else None
    setup = Setup(teacher.provenance.is_base, earlier, terms, marker, body.has_lm_head, body.needs_cases)
    taken = SpanMethod.take_inventory(layouts, settings, setup)
    changes = {name: getattr(taken, name) for name in _TAKEN} | {"labels": list(teacher.inventory.labels)}
    inventory = teacher.inventory if isinstance(teacher.inventory, SpanInventory) else taken
    if source is teacher:
        changes["marks_capitals"] = inventory.marks_capitals
    student = SpanMethod(body, settings, inventory.model_copy(update=changes), terms)
    if source and isinstance(source.method, SpanMethod):
        student.inherit(source.method)
    return student.to(best_device()).eval()
