"""Changing sentences. Each browser tab has a separate undo and redo, which leave what others did since."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from spanlore.core.document import Span
from spanlore.core.errors import SpanloreError
from spanlore.formats.labelled.reviews.adding import add_labels_in
from spanlore.formats.labelled.reviews.renames import Renames
from spanlore.formats.labelled.reviews.sentences import Content, Scope, State, span_of
from spanlore.formats.labelled.reviews.tables import EDITED, rows

_CHANGING = ("state", "version", "source", "reviewer", "scope", "content")


class Reviewer(NamedTuple):
    name: str
    tab: str


class Change(NamedTuple):
    """A sentence as the reviewer now sees it. `version` is the one that they began from."""

    sentence: int
    version: str
    state: State
    scope: Scope
    content: Content
    source: str = EDITED


class Step(NamedTuple):
    """What an undo or a redo did. `left` counts the sentences that someone has changed or removed since.

    `place` is the document and position of one that was edited in sight.
    """

    edit: int
    place: tuple[int, int] | None
    changed: int
    left: int
    changes_gold: bool


class RefusedEditError(SpanloreError):
    """An edit that sending again would not help: its sentence has changed since, or it is unfit."""


def apply(
    db: sqlite3.Connection, token: str, reviewer: Reviewer, changes: Sequence[Change], from_afar: bool = False
) -> None:
    """All or none. The `token` becomes their version, and an edit that is sent twice counts once.

    An edit `from_afar`, of sentences that are not on show, only adds to their version. It gives way to
    whoever has them before their eyes, and makes no edit of theirs stale.
    """
    if not changes or db.execute("SELECT 1 FROM edits WHERE token = ?", (token,)).fetchone():
        return
    log, renames = [], Renames(db)
    contents = [renames.content(change.content) for change in changes]
    for change, content in zip(changes, contents, strict=True):
        if (row := _row(db, change.sentence)) is None:
            raise RefusedEditError("This document was removed or replaced, so your change is not saved.")
        if _in_sight(row["version"]) != _in_sight(change.version):
            by = row["reviewer"] if row["reviewer"] not in ("", reviewer.name) else "Another tab"
            raise RefusedEditError(
                f"{by} changed this sentence first, so your change is not saved. Here is how it stands."
            )
        _check(content, span_of(row), _extent(db, row["document"]))
        version = f"{_in_sight(row['version'])}+{token}" if from_afar else token
        name = (from_afar and row["reviewer"]) or reviewer.name
        stored = json.dumps(renames.scope(change.scope)), json.dumps(content)
        after = dict(zip(_CHANGING, (change.state, version, change.source, name, *stored), strict=True))
        log.append([change.sentence, {column: row[column] for column in _CHANGING}, after])
        _set(db, change.sentence, after)
    add_labels_in(db, contents)
    db.execute("UPDATE edits SET standing = 'past' WHERE tab = ? AND standing = 'undone'", (reviewer.tab,))
    db.execute(
        "INSERT INTO edits VALUES (NULL, ?, ?, 'done', ?, ?)",
        (token, reviewer.name, json.dumps(log), reviewer.tab),
    )


def step(db: sqlite3.Connection, reviewer: Reviewer, back: bool) -> Step:
    """Undo, or else redo."""
    standing, order, then = ("done", "DESC", "undone") if back else ("undone", "ASC", "done")
    query = (
        f"SELECT id, changes FROM edits WHERE reviewer = ? AND tab = ? AND standing = ? ORDER BY id {order}"
    )
    if not (edit := db.execute(query, (*reviewer, standing)).fetchone()):
        raise SpanloreError(f"You have nothing to {'undo' if back else 'redo'} in this tab.")
    log, moved, states, place = json.loads(edit[1]), 0, set(), None
    for sentence, before, after in log:
        old, new = (after, before) if back else (before, after)
        if (row := _row(db, sentence)) and after["version"] == _in_sight(after["version"]):
            place = place or (row["document"], row["position"])
        if row and row["version"] == old["version"]:
            _set(db, sentence, new)
            moved += 1
            states |= {old["state"], new["state"]}
    db.execute("UPDATE edits SET standing = ? WHERE id = ?", (then if moved else "past", edit[0]))
    return Step(edit[0], place, moved, len(log) - moved, "checked" in states)


def rewrite(db: sqlite3.Connection, change: Callable[[Scope, Content], tuple[Scope, Content]]) -> None:
    """Every sentence, as it is now and as an undo or a redo would bring it back."""

    def rewritten(row: dict[str, Any]) -> dict[str, Any]:
        scope, content = change(json.loads(row["scope"]), json.loads(row["content"]))
        return row | {"scope": json.dumps(scope), "content": json.dumps(content)}

    for row in rows(db, "SELECT id, scope, content FROM sentences"):
        if (new := rewritten(row)) != row:
            db.execute("UPDATE sentences SET scope = :scope, content = :content WHERE id = :id", new)
    for number, log in db.execute("SELECT id, changes FROM edits WHERE standing != 'past'").fetchall():
        changes = [[sentence, *map(rewritten, sides)] for sentence, *sides in json.loads(log)]
        db.execute("UPDATE edits SET changes = ? WHERE id = ?", (json.dumps(changes), number))


def latest(db: sqlite3.Connection) -> int:
    return int(db.execute("SELECT coalesce(max(id), 0) FROM edits").fetchone()[0])


def _in_sight(version: str) -> str:
    """That of the last edit by someone who had the sentence on show."""
    return version.partition("+")[0]


def _row(db: sqlite3.Connection, sentence: int) -> dict[str, Any] | None:
    found = rows(db, "SELECT * FROM sentences WHERE id = ?", sentence)
    return found[0] if found else None


def _set(db: sqlite3.Connection, sentence: int, values: dict[str, Any]) -> None:
    columns = ", ".join(f"{name} = :{name}" for name in _CHANGING)
    db.execute(f"UPDATE sentences SET {columns} WHERE id = :id", values | {"id": sentence})


def _extent(db: sqlite3.Connection, document: int) -> Span:
    query = "SELECT end FROM sentences WHERE document = ? ORDER BY position DESC LIMIT 1"
    return Span(0, db.execute(query, (document,)).fetchone()[0])


def _check(content: Content, sentence: Span, document: Span) -> None:
    """What is saved must be fit to train on."""
    marks = [
        *content["entities"],
        *content["mentions"],
        *(relation["head"] for relation in content["relations"]),
        *(record["anchor"] for record in content["records"]),
    ]
    if not all(span.start < span.end and sentence.contains(span) for span in map(span_of, marks)):
        raise RefusedEditError("An entity, a mention or an anchor must lie inside one sentence.")
    fields = (span_of(field) for record in content["records"] for field in record["fields"])
    if not all(span.start < span.end and document.contains(span) for span in fields):
        raise RefusedEditError("A field must lie inside its document.")
    if any("score" not in r and span_of(r["head"]) == span_of(r["tail"]) for r in content["relations"]):
        raise RefusedEditError("A relation needs two different ends.")
