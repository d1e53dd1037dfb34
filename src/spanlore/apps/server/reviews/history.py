"""The models that were taught or trained in the workbench."""

import sqlite3
from typing import Literal, NamedTuple


class ModelVersion(NamedTuple):
    """`folder` lies beside the reviews, and `f1` is that of the `layer` on `held_out` of the `checked` sentences."""

    kind: Literal["taught", "trained"]
    folder: str
    base: int | None = None
    last_edit: int = 0
    checked: int | None = None
    held_out: int | None = None
    f1: float | None = None
    in_use: bool = False
    layer: str = "entities"


def entries(db: sqlite3.Connection, start: str) -> dict[int, ModelVersion]:
    """By number, of those that began with the model whose version is `start`."""
    query = f"SELECT id, {', '.join(ModelVersion._fields)} FROM models WHERE start = ? ORDER BY id"
    return {number: ModelVersion(*values) for number, *values in db.execute(query, (start,))}


def add(db: sqlite3.Connection, start: str, entry: ModelVersion) -> int:
    query = f"INSERT INTO models (start, {', '.join(ModelVersion._fields)}) VALUES (?{', ?' * len(entry)}) RETURNING id"
    return int(db.execute(query, (start, *entry)).fetchone()[0])


def choose(db: sqlite3.Connection, start: str, number: int | None) -> None:
    db.execute("UPDATE models SET in_use = id IS ? WHERE start = ?", (number, start))
