"""Scores as probabilities."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from spanlore.core.document import Document
from spanlore.scoring.calibration import Calibration


def calibrated(document: Document, maps: Mapping[str, Calibration]) -> Document:
    layers: dict[str, Any] = {
        layer: [replace(item, score=line(item.score)) for item in getattr(document, layer)]
        for layer, line in maps.items()
        if getattr(document, layer)
    }
    return replace(document, **layers) if layers else document
