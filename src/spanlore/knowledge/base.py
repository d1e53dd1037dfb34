"""The public knowledge base: a user's documents and term lists, to look names up in."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import astuple, dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path, PurePath
from typing import Any

from spanlore import formats
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.output import PathLike, relative_path
from spanlore.formats.knowledge.term_columns import Named
from spanlore.formats.knowledge.term_lists import TermRequest, read_terms
from spanlore.formats.labelled.brat import annotations_of
from spanlore.formats.reading import STANDARD_INPUT, checked_request, saved_input
from spanlore.formats.recognise import is_brat
from spanlore.formats.request import Request
from spanlore.knowledge.database import connect, explained
from spanlore.knowledge.passages import Passage, passages_of
from spanlore.knowledge.store import Store
from spanlore.knowledge.tables import FORMAT_VERSION, erase_deleted
from spanlore.knowledge.terms.lists import TermLists
from spanlore.knowledge.terms.spelled import resembling
from spanlore.knowledge.writer import Outcome, Writer
from spanlore.text.words import without_surrogates

_READER_VERSION = "2"  # raise it to have unchanged files read again


@dataclass
class Changes:
    """How many files `add` found new, changed and unchanged."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    notices: Notices = field(default_factory=Notices)


class KnowledgeBase:
    """One SQLite file, made by the first `add`. Any number of readers may use it while one process writes."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path).absolute()

    def add(
        self,
        *paths: PathLike,
        format: str | None = None,
        text_column: str | Sequence[str] | None = None,
        offsets: str | None = None,
        terms: bool = False,
        label: str | None = None,
        columns: Named | None = None,
        separator: str | None = None,
        **options: Any,
    ) -> Changes:
        """Add files and folders. An unchanged file is skipped and a changed one replaced.

        With `terms` they are term lists. `label` is for terms that have none, `columns` gives the heading of any of
        "id", "name", "synonyms", "label" and "description", and `separator` stands between synonyms in a cell.

        Other keywords are those of `spanlore.read`.
        A file that cannot be read does not stop the others; the error comes once they are stored.
        """
        changes, faults = Changes(), []
        request = checked_request(
            format, changes.notices, text_column=text_column, offsets=offsets, **options
        )
        if not terms and (label or columns or separator):
            raise SpanloreError(
                "--label, --separator and the columns of terms are for term lists. Add --terms."
            )
        if terms and (request.text_columns or request.offsets):
            raise SpanloreError(
                "--text-column and --offsets are for documents. A term list has a --name-column."
            )
        listing = (
            TermRequest(request.format, label and label.strip(), columns or {}, separator, request.encoding)
            if terms
            else None
        )
        every = request.format not in (None, "brat")
        files = [file for path in paths for file in formats.files_in(Path(path), changes.notices, every)]
        with self._writing(create=True) as writer:
            for file in files:
                try:
                    outcome = self._add(writer, file, request, listing)
                    setattr(changes, outcome, getattr(changes, outcome) + 1)
                except (SpanloreError, OSError) as error:
                    faults.append(error)
        if faults:
            raise SpanloreError(f"{faults[0]} ({len(faults)} of {len(files)} files were not added.)")
        return changes

    def remove(self, *paths: PathLike) -> int:
        """Erase files, or all the files under folders, whether or not they still exist. Returns how many."""
        known = self._store.rows("SELECT id, path, name FROM files WHERE state != 'removed'")
        chosen: dict[int, str] = {}
        for path in paths:
            inside = {
                n: key
                for n, key, _ in known
                if (self._folder / key).resolve().is_relative_to(Path(path).resolve())
            }
            matches = inside or {n: key for n, key, name in known if PurePath(name).is_relative_to(path)}
            if not matches:
                raise SpanloreError(
                    f"holds no file at {path}. `spanlore kb info` lists its files.", str(self.path)
                )
            chosen |= matches
        with self._writing(create=False) as writer:
            writer.remove(chosen)
        return len(set(chosen.values()))

    def search(
        self, query: str, limit: int = 10, *, encoder: PathLike | None = None, dense: bool = False
    ) -> list[Passage]:
        """Terms that are named like the query, passages with its words in a row, then those with its rarest words.

        A term is a passage whose source ends in its id. With `encoder`, passages alone are ranked by its keys,
        and with `dense` found in the index that it built.
        """
        if limit < 1 or (dense and encoder is None):
            raise SpanloreError("the limit must be 1 or more, and a dense search needs the index's encoder.")
        if encoder is not None:
            from spanlore.knowledge.keys import KeyEncoder
            from spanlore.knowledge.retrieval.search import search_by_keys

            return search_by_keys(self._store, KeyEncoder.named(str(encoder)), query, limit, dense)
        finders = (self._store.with_phrase, self._store.with_rare_terms)
        found = chain(*(find(query, labelled, most=limit) for find in finders for labelled in (True, False)))
        lists = TermLists(self._store)
        close, loose = (
            [Passage(*astuple(term.evidence)) for term in terms] for terms in resembling(query, lists)
        )
        return list(dict.fromkeys([*close, *loose[: limit // 2], *found, *loose]))[:limit]

    def index(self, encoder: PathLike, *, progress: bool = True) -> int:
        """Compute the keys of all passages that lack them, for dense search. Returns how many there were."""
        from spanlore.knowledge.keys import KeyEncoder
        from spanlore.knowledge.retrieval.dense import DenseIndex

        return DenseIndex(self._store, KeyEncoder.named(str(encoder))).update(progress)

    def info(self) -> dict[str, Any]:
        files = self._store.rows(
            "SELECT name, passages, labelled FROM files WHERE state = 'live' ORDER BY name"
        )
        terms, labels, names = Counter[str](), Counter[str](), 0
        for file, label, count, named, _ in TermLists(self._store).counts:
            terms[file] += count
            labels[label] += count
            names += named
        return {
            "format_version": FORMAT_VERSION,
            "bytes": self.path.stat().st_size,
            "passages": sum(passages for _, passages, _ in files),
            "labelled_passages": sum(labelled for _, _, labelled in files),
            "terms": terms.total(),
            "term_names": names,
            "term_labels": dict(labels.most_common()),
            "files": [
                {"name": name, "passages": passages, "terms": terms[name]} for name, passages, _ in files
            ],
            "unfinished_files": [
                name for (name,) in self._store.rows("SELECT name FROM files WHERE state = 'adding'")
            ],
        }

    @cached_property
    def _store(self) -> Store:
        return Store(self.path)

    @cached_property
    def _folder(self) -> Path:
        return self.path.resolve().parent

    @contextmanager
    def _writing(self, create: bool) -> Iterator[Writer]:
        with closing(connect(self.path, create, writing=True)) as connection, explained(self.path):
            yield Writer(connection)
            connection.commit()
            if connection.execute("SELECT 1 FROM unerased").fetchone():
                if self._store.index_folder.exists():  # most bases have none, and are spared NumPy's import
                    from spanlore.knowledge.retrieval.dense import drop_removed

                    drop_removed(self._store)
                erase_deleted(connection)

    def _add(self, writer: Writer, file: Path, request: Request, listing: TermRequest | None) -> Outcome:
        with saved_input() if file == STANDARD_INPUT else nullcontext(file) as source:
            digest = _digest(source, request, listing)
            # A pipe is known by its content, so that a second one does not replace the first.
            name = without_surrogates(str(file)) if source is file else f"standard-input-{digest[:8]}"
            key = self._key(file) if source is file else name
            if listing:
                return writer.add_terms(
                    key, name, digest, read_terms(source, listing, request.notices), request.notices
                )
            return writer.add(key, name, digest, _passages(source, name, request))

    def _key(self, file: Path) -> str:
        """Relative to the base, so that a project folder can move with both inside."""
        return str(relative_path(file, self._folder)).encode(errors="backslashreplace").decode()


def _digest(file: Path, request: Request, listing: TermRequest | None) -> str:
    """Of all that a file's passages depend on."""
    parts = [
        _READER_VERSION,
        request.format or "",
        "\n".join(request.text_columns),
        request.offsets or "",
        *([repr(listing)] if listing else []),
        *filter(None, (request.id_column, request.token_column, *request.tag_columns, request.encoding)),
    ]
    for part in filter(None, (file, annotations_of(file) if is_brat(file) else None)):
        with part.open("rb") as content:
            parts.append(hashlib.file_digest(content, "sha256").hexdigest())
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def _passages(file: Path, name: str, request: Request) -> Iterator[Passage]:
    for number, document in enumerate(formats.file_documents(file, request), start=1):
        whole_file = document.id == str(file)
        source = name if whole_file else f"{name}#{number if document.id is None else document.id}"
        yield from passages_of(document, without_surrogates(source))


def add_terms_as(kb: PathLike, file: Path, name: str, label: str | None, notices: Notices) -> None:
    """A term list that is known by `name` and not by its path, as an upload is."""
    listing = TermRequest(None, label, {}, None, None)
    with KnowledgeBase(kb)._writing(create=True) as writer:
        digest = _digest(file, Request(), listing)
        writer.add_terms(f"upload: {name}", name, digest, read_terms(file, listing, notices), notices)


def store_of(kb: KnowledgeBase | PathLike) -> Store:
    """Of a knowledge base that exists and can be read."""
    return (kb if isinstance(kb, KnowledgeBase) else KnowledgeBase(kb))._store


def store_with_terms(kb: KnowledgeBase | PathLike) -> Store:
    if not TermLists(store := store_of(kb)).state:
        raise SpanloreError("holds no terms. Add a list with `spanlore kb add --terms`.", str(store.path))
    return store
