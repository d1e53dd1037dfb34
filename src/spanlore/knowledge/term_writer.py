"""A term list's rows into the tables of a knowledge base, and out again."""

import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, count
from pathlib import PurePath

from spanlore.core.errors import Notices
from spanlore.formats.knowledge.term_lists import TermRow
from spanlore.text.names import short_hash
from spanlore.text.spelling import search_key, stems, words_in

_SIZE_SHIFT, _NAME_SHIFT = 56, 24  # a name's id: its words, its term's id, its place among that term's names
_MOST_WORDS = 100
_LONGEST_USUAL_ACRONYM = 4


class TermWriter:
    """Of one file, batch by batch. The caller holds the lock and commits."""

    def __init__(self, connection: sqlite3.Connection, file: int, notices: Notices) -> None:
        self._db, self._file, self._notices = connection, file, notices
        self._known: dict[tuple[str, str], tuple[int, str]] = {}  # by id and label: the row and the name
        self._terms, self._names, self._described = Counter[str](), Counter[str](), Counter[str]()
        self._index = NameIndex(connection, file)

    def insert(self, batch: Sequence[TermRow]) -> None:
        (last,) = self._db.execute("SELECT coalesce(max(id), 0) FROM terms").fetchone()
        terms, names = [], []
        for code, name, synonyms, label, description in batch:
            number, first_name = self._known.setdefault((code, label), (last + 1, name))
            if is_new := number > last:
                last = number
                terms.append((number, self._file, code, name, label, description))
                self._terms[label] += 1
                self._described[label] += bool(description)
            texts = [text for text in dict.fromkeys([name, *synonyms]) if is_new or text != first_name]
            self._names[label] += len(texts)
            names += [(number, text) for text in texts]
        self._db.executemany("INSERT INTO terms VALUES (?, ?, ?, ?, ?, ?)", terms)
        self._index.insert(names)

    def finish(self) -> None:
        self._index.finish()
        counts = (
            (self._file, label, terms, self._names[label], self._described[label])
            for label, terms in self._terms.items()
        )
        self._db.executemany("INSERT INTO term_counts VALUES (?, ?, ?, ?, ?)", counts)

    def note_clashes(self) -> None:
        """Once the file's earlier version is gone."""
        for name, codes in self._db.execute(
            "SELECT min(n.name), group_concat(DISTINCT t.code) "
            "FROM (SELECT hash FROM term_names GROUP BY hash HAVING count(*) > 1) AS repeated "
            "CROSS JOIN term_names AS n USING (hash) CROSS JOIN terms AS t ON t.id = n.term "
            "GROUP BY key HAVING count(DISTINCT t.code) > 1 AND max(t.file = ?)",
            (self._file,),
        ):
            self._notices.add("shared-name", "Names that several ids share", f"{name}: {codes[:200]}")
        for code, name, other_name, source in self._db.execute(
            "SELECT ours.code, ours.name, theirs.name, l.source FROM terms AS ours "
            "CROSS JOIN terms AS theirs ON theirs.code = ours.code AND theirs.file != ours.file "
            "CROSS JOIN term_lists AS l ON l.file = theirs.file WHERE ours.file = ? AND ours.name != theirs.name",
            (self._file,),
        ):
            self._notices.add(
                "shared-id",
                "Ids that another list gives to another name; a link's source tells them apart",
                f"{code}: {name}, but {other_name} in {source}",
            )


class NameIndex:
    """The tables by which one list's names are found."""

    def __init__(self, connection: sqlite3.Connection, file: int) -> None:
        self._db, self._file = connection, file
        self._places, self._words = count(1), Counter[str]()
        self._has_lower_case = self._has_long_name = False

    def insert(self, names: Iterable[tuple[int, str]]) -> None:
        """Each with its term's row."""
        rows, indexed, all_words = [], [], []
        for term, name in names:
            key = search_key(name)
            words = words_in(key)
            number = min(len(words), _MOST_WORDS) << _SIZE_SHIFT | term << _NAME_SHIFT
            number |= next(self._places) % (1 << _NAME_SHIFT)
            rows.append((number, term, name, key, short_hash(key)))
            indexed.append((number, " ".join(stems(words))))
            all_words += words
            self._has_lower_case |= name != name.upper()
            self._has_long_name |= len(name) > _LONGEST_USUAL_ACRONYM
        self._words.update(all_words)
        self._db.executemany("INSERT INTO term_names VALUES (?, ?, ?, ?, ?)", sorted(rows))
        self._db.executemany("INSERT INTO term_index (rowid, stems) VALUES (?, ?)", sorted(indexed))

    def finish(self) -> None:
        words = sorted((short_hash(word), self._file, names) for word, names in self._words.items())
        self._db.executemany("INSERT OR IGNORE INTO term_words VALUES (?, ?, ?)", words)
        in_capitals = self._has_long_name and not self._has_lower_case
        self._db.execute("INSERT INTO term_lists VALUES (?, ?, ?)", (self._file, self._source(), in_capitals))

    def _source(self) -> str:
        """The file's name without its folders, numbered if another list has it. A new version keeps the old one's."""
        path, name = self._db.execute("SELECT path, name FROM files WHERE id = ?", (self._file,)).fetchone()
        taken = dict(
            self._db.execute("SELECT f.path, l.source FROM term_lists AS l JOIN files AS f ON f.id = l.file")
        )
        name = PurePath(name).name
        choices = chain([name], (f"{name} ({number})" for number in count(2)))
        return taken.get(path) or next(source for source in choices if source not in taken.values())


def delete_terms(db: sqlite3.Connection, files: str) -> set[str]:
    """`files` is a query for their ids. Returns the texts that no other list has."""
    terms = f"SELECT id FROM terms WHERE file IN ({files})"
    gone: set[str] = set()
    if db.execute(f"{terms} LIMIT 1").fetchone():
        kept = _texts(db, f"file NOT IN ({files})")
        gone = _texts(db, f"file IN ({files})") - kept
        if kept:
            names = db.execute(f"SELECT id, key FROM term_names WHERE term IN ({terms}) ORDER BY id")
            delete = "INSERT INTO term_index (term_index, rowid, stems) VALUES ('delete', ?, ?)"
            db.executemany(delete, ((number, " ".join(stems(words_in(key)))) for number, key in names))
            db.execute(f"DELETE FROM term_names WHERE term IN ({terms})")
        else:
            db.execute("INSERT INTO term_index (term_index) VALUES ('delete-all')")
            db.execute("DELETE FROM term_names")
    gone.update(name for (name,) in db.execute(f"SELECT name FROM linked_names WHERE file IN ({files})"))
    for table in ("terms", "term_words", "term_counts", "term_lists", "linked_names"):
        db.execute(f"DELETE FROM {table} WHERE file IN ({files})")
    return gone


def _texts(db: sqlite3.Connection, condition: str) -> set[str]:
    """Those of some terms that the sentence encoder may have read."""
    rows = db.execute(
        f"SELECT n.name FROM term_names AS n JOIN terms AS t ON t.id = n.term WHERE {condition} "
        f"UNION ALL SELECT name || ': ' || description FROM terms WHERE description != '' AND {condition}"
    )
    return {text for (text,) in rows}
