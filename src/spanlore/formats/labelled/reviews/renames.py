"""The names that labels had before. Models, term lists, files and open pages may still give them."""

import sqlite3
from collections.abc import Iterable

from spanlore.formats.labelled.reviews.sentences import Content, Forms, Item, Scope, span_of
from spanlore.formats.labelled.reviews.tables import ROLES_OF


class Renames:
    def __init__(self, db: sqlite3.Connection) -> None:
        found = db.execute("SELECT kind, old, new, merged FROM renames").fetchall()
        self.new_names: dict[tuple[str, str], str] = {(kind, old): new for kind, old, new, _ in found}
        self._merged = {(kind, old) for kind, old, _, merged in found if merged}

    def name(self, kind: str, name: str) -> str:
        return self.new_names.get((kind, name), name)

    def content(self, content: Content) -> Content:
        """Two entities, relations or fields that a merge makes alike become one."""
        if not self.new_names:
            return content
        return Content(
            entities=self._items("entities", content["entities"]),
            relations=self._items("relations", content["relations"]),
            mentions=content["mentions"],
            records=list(map(self._record, content["records"])),
        )

    def scope(self, scope: Scope) -> Scope:
        """Whoever looked for a label has not thereby looked for the one that it was merged into."""
        labels = scope["labels"] and self._looked_for("entities", scope["labels"])
        return {**scope, "labels": labels, "records": self._forms(scope["records"])}

    def _items(self, kind: str, items: list[Item], key: str = "label") -> list[Item]:
        distinct: dict[tuple[object, ...], Item] = {}
        for item in items:
            name, ends = self.name(kind, item[key]), (item.get(end, item) for end in ("head", "tail"))
            distinct.setdefault((name, *map(span_of, ends)), item | {key: name})
        return list(distinct.values())

    def _record(self, record: Item) -> Item:
        label = self.name("records", record["label"])
        return record | {"label": label, "fields": self._items(ROLES_OF + label, record["fields"], "role")}

    def _forms(self, forms: Forms) -> Forms:
        """Of two merged labels, the roles that both had."""
        renamed: Forms = {}
        for old, old_roles in forms.items():
            label = self.name("records", old)
            roles = self._looked_for(ROLES_OF + label, old_roles)
            renamed[label] = [role for role in renamed.get(label, roles) if role in roles]
        return {label: renamed[label] for label in self._looked_for("records", forms)}

    def _looked_for(self, kind: str, names: Iterable[str]) -> list[str]:
        return [self.name(kind, name) for name in names if (kind, name) not in self._merged]
