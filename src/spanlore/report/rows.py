"""The rows of a layer's score table."""

from collections.abc import Mapping
from typing import Any

_PARTS = {"strict": "strict, with entity labels", "muc": "MUC", "b_cubed": "B-cubed", "ceaf_e": "CEAF-e"}


def score_rows(result: Mapping[str, Any]) -> list[tuple[str, ...]]:
    """A name, precision, recall, F1 and the count of gold; the first row is the total."""
    rows = [
        ("all", result),
        *result.get("labels", {}).items(),
        *((f"({name})", result[key]) for key, name in _PARTS.items() if key in result),
        *((f"({name.replace('_', ' ')})", row) for name, row in result.get("splits", {}).items()),
    ]
    return [
        (name, *(f"{100 * row[key]:.1f}" for key in ("precision", "recall", "f1")), str(row.get("gold", "")))
        for name, row in rows
    ]
