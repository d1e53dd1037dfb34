"""The settings that every method shares."""

import math
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from spanlore.core.labels import LabelMeaning
from spanlore.knowledge.meanings import DEFAULT_ENCODER
from spanlore.text.cues import Cues


class TrainingSettings(BaseModel):
    """A setting left at `None` follows from the data. docs/reference/settings.md describes each."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    encoder: str | None = None
    seed: int = Field(0, ge=0, lt=2**32)
    epochs: int | None = Field(None, ge=1)
    batch_size: int | None = Field(None, ge=1)
    learning_rate: float = Field(5e-5, gt=0)
    head_learning_rate: float = Field(1e-3, gt=0)
    warmup: float = Field(0.1, ge=0, le=1)
    weight_decay: float = Field(0.01, ge=0)
    train_word_embeddings: bool = False
    frozen_layers: int = Field(0, ge=0)
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    dev_checks: int = Field(5, ge=1)
    patience: int | None = Field(None, ge=1)
    window: int = Field(256, ge=16)
    context: int = Field(32, ge=0)
    labels: dict[str, LabelMeaning] = {}
    abbreviations: bool = True
    attributes: bool = True
    cues: Cues = Cues()
    sentence_encoder: str = DEFAULT_ENCODER

    @property
    def reads_examples(self) -> bool:
        """Whether lookup reads the training sentences themselves."""
        return False

    def epochs_for(self, sentences: int, effort: float) -> int:
        """24 epochs for 40 sentences, 15 for 100, and 3 from 2,000; times the `effort` that a task needs."""
        return self.epochs or round(effort * min(40, max(3, 150 / math.sqrt(sentences))))

    def batch_size_for(self, sentences: int, effort: float = 1) -> int:
        return self.batch_size or (8 if sentences < 2000 else 16 if sentences < 8000 else 32)
