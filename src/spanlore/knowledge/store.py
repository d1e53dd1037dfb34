"""Reading a knowledge base: full-text shortlists at a cost that does not grow with its size.

FTS5's own ranking visits every match, so each query here takes the newest matches and ranks those.
"""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from spanlore.core.document import Document
from spanlore.knowledge.database import connect, explained, passage_from_row
from spanlore.knowledge.passages import Passage, passages_of, title_key, title_name
from spanlore.knowledge.tables import index_of
from spanlore.knowledge.tokens import content_terms, phrase, terms
from spanlore.knowledge.writer import Writer
from spanlore.text.names import name_key
from spanlore.text.spelling import likeness

_PHRASE_MATCHES = 60
_TERM_MATCHES = 100
_TERMS = 40
_LIVE = "passages AS p CROSS JOIN files AS f ON f.id = p.file AND f.state = 'live'"
_COLUMNS = "p.id, p.source, p.text, p.entities"


class Store:
    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._db = connect(path, create=path is None)
        self._db.execute(f"PRAGMA query_only = {path is not None}")

    @classmethod
    def in_memory(cls, documents: Iterable[Document], source: str) -> "Store":
        store = cls(None)
        Writer(store._db).add(source, source, "", (p for d in documents for p in passages_of(d, source)))
        store._db.commit()
        return store

    def rows(self, query: str, *values: object) -> list[Any]:
        with explained(self.path):
            return self._db.execute(query, values).fetchall()

    @property
    def index_folder(self) -> Path:
        """Where its dense indexes are, if it has any."""
        return Path(f"{self.path}.index")

    @property
    def uuid(self) -> str:
        return str(self.rows("SELECT uuid FROM identity")[0][0])

    def with_phrase(self, text: str, labelled: bool, after: int = 0, most: int = 0) -> list[Passage]:
        """Passages, newer than `after`, with these words in a row: those that repeat them exactly first."""
        rows = self._matches(_COLUMNS, phrase(text), labelled, after, max(most, _PHRASE_MATCHES))
        return sorted((passage_from_row(*row) for row in rows), key=lambda p: -min(2, p.text.count(text)))

    @property
    def state(self) -> int:
        """It changes when another connection commits."""
        return int(self.rows("PRAGMA data_version")[0][0])

    def titled(self, name: str) -> list[Passage]:
        """The first passages of the documents that have this title."""
        query = f"SELECT t.title, {_COLUMNS} FROM titles AS t CROSS JOIN {_LIVE} WHERE t.key = ? AND p.id = t.passage"
        rows = self.rows(f"{query} ORDER BY t.passage DESC LIMIT ?", title_key(name), _PHRASE_MATCHES)
        return [
            replace(passage_from_row(*row), title=title) for title, *row in rows if _is_title_of(name, title)
        ]

    def opening_with(self, text: str) -> list[Passage]:
        """Raw passages that begin with these words, as an article or a note on a thing tends to."""
        rows = self._matches(_COLUMNS, f"^{phrase(text)}", False, 0, _PHRASE_MATCHES)
        return [passage_from_row(*row) for row in rows]

    def with_rare_terms(self, text: str, labelled: bool, after: int = 0, most: int = 30) -> list[Passage]:
        """Passages that share the text's rarest words, the best first."""
        (newest,) = self.rows("SELECT coalesce(max(id), 0) FROM passages")[0]
        scores: Counter[int] = Counter()
        limit = max(most, _TERM_MATCHES)
        for term in sorted(content_terms(text), key=len, reverse=True)[:_TERMS]:
            found = [number for (number,) in self._matches("p.id", phrase(term), labelled, after, limit)]
            # How far back the matches reach tells how rare a term is, without counting them all.
            searched = newest - found[-1] + 1 if len(found) == limit else newest
            scores.update(dict.fromkeys(found, math.log(1 + searched / max(1, len(found)))))
        return self.by_id([number for number, _ in scores.most_common(most)])

    def by_id(self, numbers: list[int]) -> list[Passage]:
        """In the order asked for, without those that were removed."""
        query = f"SELECT {_COLUMNS} FROM json_each(?) AS wanted CROSS JOIN {_LIVE} WHERE p.id = wanted.value"
        return [passage_from_row(*row) for row in self.rows(query, str(numbers))]

    def batches(self, after: int, size: int) -> Iterator[list[Passage]]:
        """Every passage newer than `after`, also of a file that is still being added."""
        query = f"SELECT {_COLUMNS} FROM passages AS p WHERE p.id > ? ORDER BY p.id LIMIT ?"
        while rows := self.rows(query, after, size):
            yield [passage_from_row(*row) for row in rows]
            after = rows[-1][0]

    def has_labelled(self, sentence: str) -> bool:
        opening = terms(sentence)[:24]  # short enough to lie in the sentence's first passage
        passages = self.with_phrase(" ".join(opening), labelled=True)
        return any(terms(passage.text)[:24] == opening for passage in passages)

    def _matches(self, columns: str, query: str, labelled: bool, after: int, limit: int) -> list[Any]:
        index = index_of(labelled)
        return self.rows(
            f"SELECT {columns} FROM {index} CROSS JOIN {_LIVE} "
            f"WHERE {index} MATCH ? AND {index}.rowid > ? AND p.id = {index}.rowid ORDER BY {index}.rowid DESC LIMIT ?",
            query,
            after,
            limit,
        )


def _is_title_of(name: str, title: str) -> bool:
    """In any case, since a title may be a file's name, and with or without "The"."""
    name, title = (title_name(text).removeprefix("The ").removeprefix("the ") for text in (name, title))
    return name_key(name) == name_key(title) or likeness(name, title) != "near"
