"""The paper's search: every key computed ahead of time, in a vector index beside the knowledge base."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from spanlore.backends.network import Vectors
from spanlore.core.errors import SpanloreError
from spanlore.core.output import replacing
from spanlore.core.progress import Progress
from spanlore.knowledge.keys import KeyEncoder
from spanlore.knowledge.passages import Passage
from spanlore.knowledge.store import Store

if TYPE_CHECKING:
    from usearch.index import Index

_KINDS = ("sentences", "ngrams")
_KEYS_A_PASSAGE = 1 << 12  # a vector's number is its passage's id times this, plus its place in the passage
_BATCH = 64
_SECONDS_BETWEEN_SAVES = 300
_DEEPEST_SEARCH = 1 << 14


class DenseIndex:
    """A passage that was removed since it was opened is masked, by no longer being found in the store."""

    def __init__(self, store: Store, keys: KeyEncoder) -> None:
        self._store, self._keys = store, keys
        self._folder = store.path and store.index_folder / keys.fingerprint
        self._indexes = {kind: _new_index(keys.width) for kind in _KINDS}
        self.last_passage = 0

    def open(self) -> None:
        """For searching. A store in memory has no saved index, and is small enough to index now."""
        if self._folder is None:
            self.update(show=False)
        elif not self._restore(self._folder, view=True):
            raise SpanloreError(
                "has no usable dense index for this encoder. Build one with `spanlore kb index --encoder`, "
                'or set search = "staged".',
                str(self._store.path),
            )

    def update(self, show: bool) -> int:
        if self._folder is not None:
            self._restore(self._folder, view=False)
        (waiting,) = self._store.rows("SELECT count(*) FROM passages WHERE id > ?", self.last_passage)[0]
        saved = time.monotonic()
        with Progress("Indexing", total=-(-waiting // _BATCH), show=show) as progress:
            for batch in self._store.batches(self.last_passage, _BATCH):
                self._add(batch)
                progress.advance()
                if time.monotonic() - saved > _SECONDS_BETWEEN_SAVES:
                    self._save()
                    saved = time.monotonic()
        self._save()
        return int(waiting)

    def nearest(self, vector: Vectors, is_sentence: bool, count: int) -> Iterator[tuple[float, Passage]]:
        """Passages with the squared distance of their nearest key, searching deeper while more are taken."""
        index = self._indexes["sentences" if is_sentence else "ngrams"]
        given: set[int] = set()
        while len(index):
            distances: dict[int, float] = {}
            for key, distance in index.search(vector, count, threads=1).to_list():
                distances.setdefault(key // _KEYS_A_PASSAGE, distance)
            for passage in self._store.by_id([number for number in distances if number not in given]):
                yield distances[passage.id], passage
            if count >= min(len(index), _DEEPEST_SEARCH):
                return
            given.update(distances)
            count *= 4

    def _add(self, batch: list[Passage]) -> None:
        for passage, keys in zip(batch, self._keys.compute_keys([p.text for p in batch]), strict=True):
            numbers = passage.id * _KEYS_A_PASSAGE + np.arange(min(len(keys), _KEYS_A_PASSAGE))
            # One thread builds the same graph every time.
            self._indexes["sentences"].add(numbers[:1], keys[:1], threads=1)
            if len(keys) > 1:
                self._indexes["ngrams"].add(numbers[1:], keys[1 : len(numbers)], threads=1)
        self.last_passage = batch[-1].id

    def _save(self) -> None:
        if self._folder is not None:
            _save(self._folder, self._store, self._indexes, self.last_passage)

    def _restore(self, folder: Path, view: bool) -> bool:
        if (last_passage := _last_passage(folder, self._store)) is None:
            return False
        for kind, index in self._indexes.items():
            (index.view if view else index.load)(folder / kind)
        self.last_passage = last_passage
        return True


def drop_removed(store: Store) -> None:
    """Build each saved index again from the vectors of the passages that are left, which needs no encoder."""
    for folder in store.index_folder.glob("[!.]*"):
        if (last_passage := _last_passage(folder, store)) is not None:
            left = [number for (number,) in store.rows("SELECT id FROM passages")]
            _save(folder, store, {kind: _with_only(left, folder / kind) for kind in _KINDS}, last_passage)


def _with_only(passages: list[int], file: Path) -> "Index":
    from usearch.index import Index

    old = Index.restore(file)
    assert old is not None
    numbers = np.sort(np.asarray(old.keys).astype(np.int64))
    kept = numbers[np.isin(numbers // _KEYS_A_PASSAGE, passages)]
    if len(kept) == len(numbers):
        return old
    new = _new_index(old.ndim)
    if len(kept):
        new.add(kept, np.asarray(old.get(kept, "f16")), threads=1)
    return new


def _new_index(width: int) -> "Index":
    from usearch.index import Index  # slow to import, and most runs never need it

    return Index(ndim=width, metric="l2sq", dtype="f16")


def _save(folder: Path, store: Store, indexes: dict[str, "Index"], last_passage: int) -> None:
    with replacing(folder) as draft:
        draft.mkdir()
        try:
            for kind, index in indexes.items():
                index.save(draft / kind)
        except RuntimeError as error:
            raise OSError(str(error)) from error
        state = {"identity": _identity(draft, store), "last_passage": last_passage}
        (draft / "index.json").write_text(json.dumps(state))


def _last_passage(folder: Path, store: Store) -> int | None:
    """Of a saved index; `None` if it is missing, damaged, or made from something else."""
    try:
        state = json.loads((folder / "index.json").read_bytes())
        return int(state["last_passage"]) if state["identity"] == _identity(folder, store) else None
    except (OSError, ValueError, KeyError):
        return None


def _identity(folder: Path, store: Store) -> dict[str, object]:
    return {
        "format_version": 1,
        "knowledge_base": store.uuid,
        "encoder": folder.name,
        "bytes": [(folder / kind).stat().st_size for kind in _KINDS],
    }
