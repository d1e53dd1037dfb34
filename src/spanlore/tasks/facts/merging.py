"""Which names, from all the documents, are of one thing. They are kept in a database, so memory stays flat."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from spanlore.tasks.facts.naming import Name, Term
from spanlore.text.names import name_key, same_name_groups
from spanlore.text.words import without_surrogates

_NO_TERM = Term()
_IN_MEMORY = 30_000  # names
# Only names that share a label and a key can be one thing. `thing` is the number of the name that it is shown by.
_SCHEMA = """
CREATE TABLE names (
    number INTEGER PRIMARY KEY, label, key, text, id, source, term_name, uses, is_entity, thing,
    UNIQUE (label, key, text, source, term_name));
CREATE TABLE aliases (alias, meant, PRIMARY KEY (alias, meant)) WITHOUT ROWID;
"""
_ADD = """
INSERT OR IGNORE INTO names (label, key, text, id, source, term_name, uses, is_entity) VALUES (?, ?, ?, ?, ?, ?, 0, 0)
"""
_FIND = "SELECT number FROM names WHERE (label, key, text, id, source, term_name) = (?, ?, ?, ?, ?, ?)"
_COUNT = "UPDATE names SET uses = uses + ?, is_entity = max(is_entity, ?) WHERE number = ?"
_ALIKE = """
SELECT * FROM names WHERE (label, key) IN (SELECT label, key FROM names GROUP BY 1, 2 HAVING count(*) > 1)
ORDER BY label, key, uses DESC, number
"""
_FOLLOW_ALIASES = """
UPDATE names SET thing = meanings.meant FROM (
    SELECT a.thing AS alias, min(m.thing) AS meant
    FROM aliases JOIN names a ON a.number = aliases.alias JOIN names m ON m.number = aliases.meant
    GROUP BY a.thing HAVING count(DISTINCT m.thing) = 1
) AS meanings WHERE names.thing = meanings.alias
"""


class Names:
    """The table `names`. After `merge`, each row has the number of its thing.

    The latest names and their counts are kept in memory too, since a few make up most mentions.
    """

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db, self._uses, self._entities = db, Counter[int](), set[int]()
        self._numbers: dict[Name | tuple[str, str], int] = {}
        db.executescript(_SCHEMA)

    def number(self, name: Name, document: int) -> int:
        if number := self._numbers.get(name):
            return number
        term = name.term or _NO_TERM
        key = f"#{term.id}" if name.term else f"{document if name.is_local else ''}={name_key(name.text)}"
        number = self._numbered(name.label, key, term.name or name.text, term)
        for alias in filter(None, (name.alias, term.name)):
            spelling = self._numbered(name.label, f"={name_key(alias)}", alias, _NO_TERM)
            self._db.execute("INSERT OR IGNORE INTO aliases VALUES (?, ?)", (spelling, number))
        if not name.is_local:
            self._numbers[name] = number
        return number

    def number_of_wording(self, label: str, text: str) -> int:
        """As `number`, and quicker, for a name that has nothing else."""
        key = label, text
        if not (number := self._numbers.get(key)):
            number = self._numbers[key] = self._numbered(label, f"={name_key(text)}", text, _NO_TERM)
        return number

    def count(self, entities: list[int], arguments: list[int]) -> None:
        """A use of each of these numbers."""
        self._uses.update(entities + arguments)
        self._entities.update(entities)
        if max(len(self._numbers), len(self._uses)) > _IN_MEMORY:
            self._flush()

    def merge(self) -> None:
        self._flush()
        self._db.execute("UPDATE names SET thing = number")
        self._db.executemany("UPDATE names SET thing = ? WHERE number = ?", self._same_things())
        # A wording that one document links or spells out means that in the others too, if no two disagree.
        for _ in range(2):  # from an abbreviation to its long form, and from that to its term
            self._db.execute(_FOLLOW_ALIASES)

    def things(self) -> int:
        """How many things the entities name."""
        return int(self._db.execute("SELECT count(DISTINCT thing) FROM names WHERE is_entity").fetchone()[0])

    def _flush(self) -> None:
        counts = (
            (uses, int(number in self._entities), number) for number, uses in sorted(self._uses.items())
        )
        self._db.executemany(_COUNT, counts)
        self._uses, self._entities, self._numbers = Counter(), set(), {}

    def _numbered(self, label: str, key: str, text: str, term: Term) -> int:
        texts = (label, key, text, *term)
        safe = texts if "".join(texts).isascii() else tuple(map(without_surrogates, texts))
        added = self._db.execute(_ADD, safe)
        return int((added.rowcount and added.lastrowid) or self._db.execute(_FIND, safe).fetchone()[0])

    def _same_things(self) -> Iterator[tuple[int, int]]:
        commonest_first = self._db.execute(_ALIKE)
        commonest_first.row_factory = sqlite3.Row
        for _, rows in groupby(commonest_first, itemgetter("label", "key")):
            names = list(rows)
            for first, *others in _same_terms(names) if names[0]["id"] else _same_spellings(names):
                yield from ((first["number"], other["number"]) for other in others)


def _same_spellings(names: list[sqlite3.Row]) -> list[list[sqlite3.Row]]:
    by_text = {name["text"]: name for name in names}
    return [[by_text[text] for text in group] for group in same_name_groups(by_text)]


def _same_terms(names: list[sqlite3.Row]) -> list[list[sqlite3.Row]]:
    """Links with one id are of two terms if their lists or their terms' names differ.

    A link that lacks one of those joins the fuller link that fits it, unless several do.
    """

    def details(name: sqlite3.Row) -> frozenset[tuple[str, str]]:
        both = {"source": name["source"], "name": name_key(name["term_name"])}
        return frozenset(item for item in both.items() if item[1])

    kinds = set(map(details, names))
    fullest = [kind for kind in kinds if not any(kind < other for other in kinds)]
    groups = defaultdict(list)
    for name in sorted(names, key=lambda name: -len(details(name))):
        fitting = [kind for kind in fullest if details(name) <= kind]
        groups[fitting[0] if len(fitting) == 1 else details(name)].append(name)
    return list(groups.values())
