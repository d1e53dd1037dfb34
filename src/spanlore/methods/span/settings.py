"""What the user may choose for the span method, and what it takes from the training data."""

from typing import Literal

from pydantic import BaseModel, Field

from spanlore.training.settings import TrainingSettings

Overlap = Literal["flat", "nested", "crossing"]


class SpanSettings(TrainingSettings):
    max_width: int | None = Field(None, ge=1, le=256)
    hidden_size: int = Field(256, ge=1, le=4096)
    dropout: float = Field(0.1, ge=0, lt=1)
    threshold: float = Field(0.4, gt=0, lt=1)


class SpanInventory(BaseModel):
    labels: list[str]
    max_width: int
    overlap: Overlap
