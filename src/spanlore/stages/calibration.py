"""Scores as probabilities."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from spanlore.core.document import Document, Record
from spanlore.scoring.calibration import Calibration


def calibrated(document: Document, maps: Mapping[str, Calibration]) -> Document:
    layers: dict[str, Any] = {
        layer: [_mapped(item, line) for item in getattr(document, layer)]
        for layer, line in maps.items()
        if getattr(document, layer)
    }
    return replace(document, **layers) if layers else document


def _mapped(annotation: Any, line: Calibration) -> Any:
    if isinstance(annotation, Record):
        annotation = replace(annotation, fields=tuple(_mapped(found, line) for found in annotation.fields))
    return replace(annotation, score=line(annotation.score))
