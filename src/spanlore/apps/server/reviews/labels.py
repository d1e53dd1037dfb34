"""The labels that reviewers look for."""

import json
import sqlite3
from collections.abc import Callable
from typing import Any

from spanlore.apps.server.reviews import edits
from spanlore.core.errors import SpanloreError
from spanlore.core.labels import LabelMeaning
from spanlore.formats.labelled.reviews.adding import COREFERENCE, add_labels, is_decided, labelled
from spanlore.formats.labelled.reviews.renames import Renames
from spanlore.formats.labelled.reviews.sentences import Content, Item, Scope
from spanlore.formats.labelled.reviews.tables import ROLES_OF, rows


def listed(db: sqlite3.Connection) -> list[dict[str, Any]]:
    return rows(db, "SELECT kind, name, description, retired FROM labels ORDER BY id")


def meanings(db: sqlite3.Connection) -> dict[str, LabelMeaning]:
    query = "SELECT name, description FROM labels WHERE kind = 'entities' AND NOT retired"
    return {name: LabelMeaning(description=description) for name, description in db.execute(query)}


def names_ever(db: sqlite3.Connection) -> list[str]:
    """Those of the entity labels, and those that they had before."""
    return [*meanings(db), *(old for kind, old in Renames(db).new_names if kind == "entities")]


def twin_of(db: sqlite3.Connection, kind: str, name: str) -> str | None:
    """The label that has this name, or else has it in another letter case."""
    known = [label["name"] for label in listed(db) if label["kind"] == kind and not label["retired"]]
    return (
        name
        if name in known
        else next((other for other in known if other.casefold() == name.casefold()), None)
    )


def describe(db: sqlite3.Connection, kind: str, name: str, description: str) -> None:
    """Add a label, or bring it back, with this description."""
    if (twin := twin_of(db, kind, name)) not in (None, name):
        raise SpanloreError(f"There is a label {twin!r} already.")
    db.execute("DELETE FROM renames WHERE kind = ? AND old = ?", (kind, name))
    add_labels(db, kind, [name])
    db.execute(
        "UPDATE labels SET description = ?, retired = 0 WHERE kind = ? AND name = ?",
        (description, kind, name),
    )


def decided_uses(db: sqlite3.Connection, kind: str, name: str) -> int:
    """How often it stands in a checked sentence, or was given by a person or a file."""
    return sum(
        state == "checked" or is_decided(kind, item)
        for state, content in db.execute("SELECT state, content FROM sentences")
        for its_kind, its_name, item in labelled(json.loads(content))
        if (its_kind, its_name) == (kind, name)
    )


def rename(db: sqlite3.Connection, kind: str, old: str, new: str) -> None:
    """It keeps its key and its colour. If `new` is a label already, `old` is merged into it."""
    if twin_of(db, kind, old) != old:
        raise SpanloreError(f"There is no label {old!r} any more.")
    values = {"kind": kind, "old": old, "new": new, "merged": twin_of(db, kind, new) == new}
    if values["merged"]:
        db.execute("UPDATE labels SET retired = 1 WHERE kind = :kind AND name = :old", values)
    else:  # a retired label of that name keeps its place, under the old one
        db.execute("UPDATE labels SET name = '' WHERE kind = :kind AND name = :new", values)
        db.execute("UPDATE labels SET name = :new WHERE kind = :kind AND name = :old", values)
        db.execute("UPDATE labels SET name = :old WHERE kind = :kind AND name = ''", values)
    db.execute("DELETE FROM renames WHERE kind = :kind AND old = :new", values)
    db.execute(
        "UPDATE renames SET new = :new, merged = merged OR :merged WHERE kind = :kind AND new = :old", values
    )
    db.execute("INSERT INTO renames VALUES (:kind, :old, :new, :merged)", values)
    if kind == "records":
        _move_roles(db, old, new, bool(values["merged"]))
    renames = Renames(db)
    edits.rewrite(db, lambda scope, content: (renames.scope(scope), renames.content(content)))


def _move_roles(db: sqlite3.Connection, old: str, new: str, merged: bool) -> None:
    """In a merge, they join the other label's."""
    source, target = ROLES_OF + old, ROLES_OF + new
    for table in ("labels", "renames"):
        if not merged:
            db.execute(f"DELETE FROM {table} WHERE kind = ?", (target,))
        db.execute(f"UPDATE OR IGNORE {table} SET kind = ? WHERE kind = ?", (target, source))
        db.execute(f"DELETE FROM {table} WHERE kind = ?", (source,))
    listed = "SELECT name FROM labels WHERE kind = ?1 AND NOT retired"
    db.execute(f"DELETE FROM renames WHERE kind = ?1 AND old IN ({listed})", (target,))


def remove(db: sqlite3.Connection, kind: str, name: str) -> None:
    """Its marks go, no sentence counts as checked for it, and predictions of it are no longer shown."""

    def without(scope: Scope, content: Content) -> tuple[Scope, Content]:
        if kind == "entities":
            scope["labels"] = scope["labels"] and [label for label in scope["labels"] if label != name]
        elif kind == "mentions":
            scope["clusters"] = False
        scope["records"] = {
            label: [role for role in roles if (ROLES_OF + label, role) != (kind, name)]
            for label, roles in scope["records"].items()
            if ("records", label) != (kind, name)
        }
        return scope, _without(content, lambda its_kind, its_name, _: (its_kind, its_name) == (kind, name))

    db.execute("UPDATE labels SET retired = 1 WHERE kind = ? AND name = ?", (kind, name))
    edits.rewrite(db, without)


def without_retired(content: Content, retired: set[tuple[str, str]]) -> Content:
    """For a sentence that is not checked. What a person gave stays."""
    if not retired:
        return content
    return _without(content, lambda kind, name, item: (kind, name) in retired and not is_decided(kind, item))


def _without(content: Content, goes: Callable[[str, str, Item], bool]) -> Content:
    """`goes` is asked of each item, with its label's kind and name."""

    def kept(kind: str, items: list[Item], key: str = "label") -> list[Item]:
        return [item for item in items if not goes(kind, item.get(key, COREFERENCE), item)]

    return Content(
        entities=kept("entities", content["entities"]),
        relations=kept("relations", content["relations"]),
        mentions=kept("mentions", content["mentions"]),
        records=[
            record | {"fields": kept(ROLES_OF + record["label"], record["fields"], "role")}
            for record in kept("records", content["records"])
        ],
    )


def retired(db: sqlite3.Connection) -> set[tuple[str, str]]:
    return set(db.execute("SELECT kind, name FROM labels WHERE retired"))
