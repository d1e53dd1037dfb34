"""Reading the term lists of a knowledge base, at a cost that does not grow with their size."""

import json
from collections.abc import Collection, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import regex

from spanlore.core.document import Evidence, Link
from spanlore.knowledge.store import Store
from spanlore.text.names import short_hash
from spanlore.text.spelling import Likeness, likeness, search_key, uninverted

_LIVE_TERM = "CROSS JOIN files AS f ON f.id = t.file AND f.state = 'live'"
_LISTED = f"{_LIVE_TERM} CROSS JOIN term_lists AS l ON l.file = t.file"
_NAMED = f"term_names AS n CROSS JOIN terms AS t ON t.id = n.term {_LISTED}"
_WANTED = "json_each(?) AS wanted CROSS JOIN"
_WITH_HASHES = f"{_WANTED} {_NAMED} WHERE n.hash = wanted.value"
_WITH_STEMS = (
    "(SELECT rowid FROM term_index WHERE term_index MATCH ? ORDER BY rowid LIMIT ?) AS found "
    f"CROSS JOIN {_NAMED} WHERE n.id = found.rowid"
)
_TERM = "t.code, t.name, t.label, t.description, l.source"
_LOWER_CASE_WORD = regex.compile(r"(?<!\p{L})\p{Ll}+(?!\p{L})")


class Term(NamedTuple):
    """`source` names the list that its id belongs to."""

    id: str
    name: str
    label: str
    description: str
    source: str

    @property
    def evidence(self) -> Evidence:
        return Evidence(
            f"{self.source}#{self.id}", f"{self.name}: {self.description}" if self.description else self.name
        )

    def link(self, score: float) -> Link:
        return Link(self.id, self.name, round(score, 3), self.source)


class Name(NamedTuple):
    """A term's name or one of its synonyms. `in_capitals` says that its whole list is typed so."""

    text: str
    key: str
    in_capitals: bool
    term: Term

    def likeness_of(self, text: str) -> Likeness:
        """Of a text with the same search key."""
        if self.in_capitals:  # so its case marks no acronym
            text = _LOWER_CASE_WORD.sub(lambda word: word[0].upper(), text)
        found = likeness(text, self.text)
        return likeness(text, uninverted(self.text)) if found == "near" and ", " in self.text else found


class TermLists:
    """What is cached here holds for one `state` of the knowledge base."""

    def __init__(self, store: Store) -> None:
        self._store, self.state = store, state_of(store)

    @cached_property
    def counts(self) -> list[tuple[str, str, int, int, int]]:
        """By file and label: how many terms, names, and terms with a description."""
        query = f"SELECT f.name, t.label, t.terms, t.names, t.described FROM term_counts AS t {_LIVE_TERM}"
        return self._store.rows(query) if self.state else []

    @cached_property
    def digests(self) -> list[tuple[str, str]]:
        """Each list's source, and a digest of its content and of how that was read."""
        return self._store.rows(
            f"SELECT t.source, f.digest FROM term_lists AS t {_LIVE_TERM} ORDER BY t.file"
        )

    @cached_property
    def labels(self) -> set[str]:
        return {label for _, label, *_ in self.counts}

    @cached_property
    def size(self) -> int:
        """In names."""
        return sum(names for *_, names, _ in self.counts)

    @property
    def are_described(self) -> bool:
        return any(described for *_, described in self.counts)

    def with_keys(self, keys: Iterable[str]) -> list[Name]:
        keys = set(keys)
        names = self._names(_WITH_HASHES, _json(map(short_hash, keys)))
        return [name for name in names if name.key in keys]

    def named(self, text: str) -> list[Term]:
        """The terms that have this name, or an inflection of it."""
        names = self.with_keys([search_key(text)])
        return list(dict.fromkeys(name.term for name in names if name.likeness_of(text) != "near"))

    def with_stems(self, stems: Iterable[str], most: int) -> list[Name]:
        """The shortest names that have all of these."""
        return self._names(_WITH_STEMS, _all_of(stems), most)

    def keys_with_stems(self, stems: Iterable[str], most: int) -> list[tuple[str, int]]:
        """Of `with_stems`, only each name's key and a number for its term, which is several times as quick."""
        return self._store.rows(f"SELECT DISTINCT n.key, n.term FROM {_WITH_STEMS}", _all_of(stems), most)

    def listed_keys(self, keys: Collection[str]) -> list[tuple[str, int]]:
        """The same of `with_keys`."""
        rows = self._store.rows(f"SELECT n.key, n.term FROM {_WITH_HASHES}", _json(map(short_hash, keys)))
        return [row for row in rows if row[0] in keys]

    def with_ids(self, ids: Iterable[str]) -> list[Term]:
        source = f"{_WANTED} terms AS t {_LISTED} WHERE t.code = wanted.value"
        return list(map(Term._make, self._store.rows(f"SELECT {_TERM} FROM {source}", _json(ids))))

    def with_links(self, links: Iterable[Link]) -> list[Term]:
        """An id with no source may be of any list."""
        wanted = {(link.id, link.source or "") for link in links}
        terms = self.with_ids(code for code, _ in wanted)
        return [term for term in terms if (term.id, term.source) in wanted or (term.id, "") in wanted]

    def numbered_keys(self) -> list[tuple[int, str, str]]:
        """Each term's distinct keys, with a number for `with_numbers` and the term's label.

        The number is that of the first name with the key, but a name that is turned round at a comma comes last.
        """
        first = "coalesce(min(n.id) FILTER (WHERE NOT instr(n.name, ', ')), min(n.id))"
        return self._store.rows(f"SELECT {first}, n.key, t.label FROM {_NAMED} GROUP BY n.term, n.hash")

    def with_numbers(self, numbers: list[int]) -> list[Name]:
        return self._names(f"{_WANTED} {_NAMED} WHERE n.id = wanted.value", str(numbers))

    def word_counts(self, words: Iterable[str]) -> dict[str, int]:
        """How many names have each word, of those that some name has."""
        hashed = {short_hash(word): word for word in words}
        return {hashed[word]: names for word, names in self.word_counts_by_hash(hashed).items()}

    def word_counts_by_hash(self, hashes: Iterable[int]) -> dict[int, int]:
        source = f"{_WANTED} term_words AS t {_LIVE_TERM} WHERE t.hash = wanted.value"
        return dict(
            self._store.rows(f"SELECT t.hash, sum(t.names) FROM {source} GROUP BY t.hash", _json(hashes))
        )

    def labels_by_hash(self, hashes: Iterable[int]) -> list[tuple[int, str]]:
        """Those of the hashes that are of a name's key, each with the labels of its terms."""
        return self._store.rows(f"SELECT DISTINCT n.hash, t.label FROM {_WITH_HASHES}", _json(hashes))

    def linked_names(self) -> list[tuple[str, Link]]:
        """Those of the labelled documents. The id is empty for a name that is in no list."""
        rows = self._store.rows(f"SELECT t.name, t.code, t.source FROM linked_names AS t {_LIVE_TERM}")
        return [(name, Link(code, source=source)) for name, code, source in rows]

    def _names(self, source: str, *values: Any) -> list[Name]:
        rows = self._store.rows(f"SELECT n.name, n.key, l.in_capitals, {_TERM} FROM {source}", *values)
        return [Name(text, key, bool(in_capitals), Term(*term)) for text, key, in_capitals, *term in rows]


def state_of(store: Store) -> tuple[int, ...]:
    """It changes with the files, and is empty if none of them holds terms."""
    lists = [file for (file,) in store.rows(f"SELECT DISTINCT t.file FROM term_counts AS t {_LIVE_TERM}")]
    return (*lists, store.state) if lists else ()


def _all_of(stems: Iterable[str]) -> str:
    return " ".join(f'"{stem}"' for stem in stems)


def _json(values: Iterable[str] | Iterable[int]) -> str:
    return json.dumps(sorted(set(values)))
