"""The names that labels had before. Models, term lists, files and open pages may still give them."""

import sqlite3

from spanlore.formats.labelled.reviews.sentences import Content, Item, Scope, span_of


class Renames:
    def __init__(self, db: sqlite3.Connection) -> None:
        found = db.execute("SELECT kind, old, new, merged FROM renames").fetchall()
        self.new_names: dict[tuple[str, str], str] = {(kind, old): new for kind, old, new, _ in found}
        self._merged = {old for kind, old, _, merged in found if merged and kind == "entities"}

    def name(self, kind: str, name: str) -> str:
        return self.new_names.get((kind, name), name)

    def content(self, content: Content) -> Content:
        """Two items that a merge makes alike become one."""
        if not self.new_names:
            return content

        def renamed(kind: str, items: list[Item]) -> list[Item]:
            distinct: dict[tuple[object, ...], Item] = {}
            for item in items:
                label, ends = (
                    self.name(kind, item["label"]),
                    (item.get(end, item) for end in ("head", "tail")),
                )
                distinct.setdefault((label, *map(span_of, ends)), item | {"label": label})
            return list(distinct.values())

        entities, relations = (
            renamed("entities", content["entities"]),
            renamed("relations", content["relations"]),
        )
        return Content(entities=entities, relations=relations, mentions=content["mentions"])

    def scope(self, scope: Scope) -> Scope:
        """Whoever looked for a label has not thereby looked for the one that it was merged into."""
        labels = scope["labels"] and [
            self.name("entities", n) for n in scope["labels"] if n not in self._merged
        ]
        return {**scope, "labels": labels}
