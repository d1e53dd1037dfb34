"""How far the work is, and whether more of it would help."""

import math
import sqlite3
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

from spanlore.apps.server.reviews.history import ModelVersion
from spanlore.formats.labelled.reviews.tables import rows

_GROWTH = 1.5  # between two models that are compared
_FEWEST_HELD_OUT = 50  # sentences, for the verdict that nothing is gained


def tallies(db: sqlite3.Connection) -> dict[str, list[dict[str, Any]]]:
    """What is checked, by who last worked on it and by label."""
    by_reviewer = (
        "SELECT reviewer AS name, count(*) AS count FROM sentences WHERE state = 'checked' GROUP BY 1"
    )
    by_label = """SELECT ?1 AS kind, json_extract(value, '$.label') AS name, count(*) AS count
        FROM sentences, json_each(content, '$.' || ?1) WHERE state = 'checked' GROUP BY 2"""
    return {
        "reviewers": rows(db, f"{by_reviewer} ORDER BY 2 DESC"),
        "labels": [row for kind in ("entities", "relations", "records") for row in rows(db, by_label, kind)],
    }


def learning_curve(entries: Iterable[ModelVersion]) -> list[ModelVersion]:
    """The scored models of the latest one's kind, start and layer, by how much was checked. Only those compare."""
    scored = [entry for entry in entries if entry.f1 is not None]
    sort = attrgetter("kind", "base", "layer")
    alike = {entry.checked or 0: entry for entry in scored if sort(entry) == sort(scored[-1])}
    return [alike[checked] for checked in sorted(alike)]


def verdict(curve: Sequence[ModelVersion]) -> str:
    """A gain counts if it is over the standard error of a share of the held-out sentences."""
    if not curve:
        return "Train or teach a model, to get a first score."
    checked, held_out, f1 = curve[-1].checked or 0, curve[-1].held_out or 1, curve[-1].f1 or 0
    if not (earlier := [entry for entry in curve if _GROWTH * (entry.checked or 0) <= checked]):
        enough = math.ceil(_GROWTH * (curve[0].checked or 0))
        return f"Too early to tell. Make another model at {enough:,} checked sentences."
    gain = f1 - (earlier[-1].f1 or 0)
    change = (
        f"From {earlier[-1].checked:,} to {checked:,} checked sentences, F1 changed by {100 * gain:+.1f}."
    )
    if gain > math.sqrt(max(f1 * (1 - f1), 0.05) / held_out):
        return f"More labels still help. {change}"
    if held_out < _FEWEST_HELD_OUT:
        return f"Too early to tell. {change} On {held_out} held-out sentences, that may be chance."
    return f"More labels have not clearly helped of late. {change}"
