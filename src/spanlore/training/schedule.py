"""A base has little left to learn from a few sentences, so its run is shorter."""

from spanlore.methods.settings import TrainingSettings

_MOST_SENTENCES = 1000
_EPOCH_SHARE, _FROZEN_SHARE, _BATCH, _RATE = 0.55, 0.25, 4, 7e-5
_SCHEDULE = {"epochs", "batch_size", "learning_rate", "frozen_layers", "train_word_embeddings"}


def from_base(settings: TrainingSettings, sentences: int, depth: int) -> TrainingSettings:
    """Its parts were chosen together, so a user who gives any of them has the ordinary schedule."""
    if sentences > _MOST_SENTENCES or _SCHEDULE & settings.model_fields_set:
        return settings
    return settings.model_copy(
        update={
            "epochs": round(_EPOCH_SHARE * settings.epochs_for(sentences, 1)),
            "batch_size": _BATCH,
            "learning_rate": _RATE,
            "frozen_layers": int(_FROZEN_SHARE * depth),
        }
    )
