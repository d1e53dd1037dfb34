"""The rows of a layer's score table."""

from collections.abc import Mapping
from typing import Any

_PARTS = {
    "strict": "strict, with entity labels",
    "muc": "MUC",
    "b_cubed": "B-cubed",
    "ceaf_e": "CEAF-e",
    "overlapping_fields": "fields that overlap",
    "anchored_fields": "fields on the right anchor",
    "anchors": "anchors",
    "rows": "whole rows",
}


def score_rows(result: Mapping[str, Any]) -> list[tuple[str, ...]]:
    """A name, and a cell for each of `headings`; the first row is the total."""
    rows = [
        ("all fields" if result.get("fields", {}).get("gold") else "all", result),
        *result.get("labels", {}).items(),
        *((f"({name})", result[key]) for key, name in _PARTS.items() if key in result),
        *((f"({name.replace('_', ' ')})", row) for name, row in result.get("splits", {}).items()),
    ]
    return [(name, *_cells(row)) for name, row in rows]


def headings(result: Mapping[str, Any]) -> tuple[str, ...]:
    return ("precision", "recall", "F1", "gold", *(["95% interval of F1"] if "interval" in result else []))


def accuracy_line(result: Mapping[str, Any]) -> str:
    if "accuracy" not in result:
        return ""
    return f"Accuracy on the {result['found']} gold spans that were found: {100 * result['accuracy']:.1f}."


def calibration_line(result: Mapping[str, Any]) -> str:
    """How far scores are from probabilities, and what some thresholds would give."""
    if "calibration_error" not in result:
        return ""
    state = {True: "Calibrated scores", False: "Uncalibrated scores", None: "Scores"}[
        result.get("calibrated")
    ]
    points = "".join(
        f" From {point['min_score']}: precision {100 * point['precision']:.1f}, recall {100 * point['recall']:.1f}."
        for point in result["curve"]
        if point["min_score"] in (0.5, 0.7, 0.9)
    )
    return f"{state}, with a calibration error of {result['calibration_error']:.3f}.{points}"


def _cells(row: Mapping[str, Any]) -> list[str]:
    cells = [*(f"{100 * row[key]:.1f}" for key in ("precision", "recall", "f1")), str(row.get("gold", ""))]
    if "interval" in row:
        cells.append(" to ".join(f"{100 * end:.1f}" for end in row["interval"]))
    return cells
