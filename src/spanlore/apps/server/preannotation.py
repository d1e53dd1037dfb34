"""Predictions for the sentences that nobody has worked on: from the model in use, and from the term lists."""

import hashlib
import json
import logging
import sqlite3
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from spanlore.apps.server.batching import Batcher
from spanlore.apps.server.models import Models
from spanlore.apps.server.reviews import Reviews, documents, labels
from spanlore.apps.server.tasks import Task
from spanlore.apps.server.term_lists import with_listed_names
from spanlore.core.batching import batched
from spanlore.core.document import Document, Span
from spanlore.core.errors import SpanloreError
from spanlore.formats.labelled.reviews.adding import add_labels_in, uncertainty
from spanlore.formats.labelled.reviews.renames import Renames
from spanlore.formats.labelled.reviews.sentences import Content, Item, shared_out, span_of
from spanlore.formats.labelled.reviews.tables import EDITED, GIVEN, UNPREDICTED, rows

CHUNK = 100  # sentences of one document that are read together
_BATCH = 25  # sentences: few, since requests wait behind them
_FIRST_POOL, _POOL_PER_CHECK = 200, 20  # sentences to choose the most useful from
_DOCUMENTS_AHEAD = 3
_OUTDATED = f"source NOT IN ('{EDITED}', '{GIVEN}', ?)"


class Chunk(NamedTuple):
    document: int
    number: int
    sentences: int


class Preannotator:
    def __init__(self, models: Models, reviews: Reviews, batcher: Batcher) -> None:
        self._models, self._reviews, self._batcher = models, reviews, batcher
        self._wanted = threading.Event()
        self._after: int | None = None
        threading.Thread(target=self._keep_ahead, daemon=True).start()

    def read_ahead(self, after: int | None = None) -> None:
        """Starts on the documents that come `after` one, or else on a pool of sentences to choose from."""
        self._after = after
        self._wanted.set()

    def read_document(self, number: int, position: int | None) -> None:
        """All of it, or the chunk around one sentence."""
        around = "" if position is None else f"AND position / {CHUNK} = {position // CHUNK}"
        for _ in self._read(f"document = {number} {around}"):
            pass

    def read_sentences(self, ids: Iterable[int]) -> None:
        for _ in self._read(_among(ids)):
            pass

    def read_all(self, task: Task) -> str:
        if self._source() == UNPREDICTED:
            raise SpanloreError(
                "There is nothing to read with. Add a term list, name some labels for a base, or train."
            )
        for done, total in self._read("TRUE"):
            task.message, task.share = f"{done:,} of {total:,} sentences", done / total
            if task.stopping.is_set():
                return "Reading was stopped."
        return "All documents are read."

    def unread(self) -> int:
        with self._reviews.reading() as db:
            query = f"SELECT count(*) FROM sentences WHERE {_OUTDATED}"
            return int(db.execute(query, (self._source(),)).fetchone()[0])

    def _keep_ahead(self) -> None:
        while self._wanted.wait():
            self._wanted.clear()
            try:
                self._read_pool() if self._after is None else self._read_after(self._after)
            except Exception:  # opening the document meets the same fault, and shows it
                logging.debug("reading ahead failed", exc_info=True)

    def _read_after(self, number: int) -> None:
        with self._reviews.reading() as db:
            query = "SELECT id FROM documents WHERE id > ? ORDER BY id LIMIT ?"
            following = db.execute(query, (number, _DOCUMENTS_AHEAD)).fetchall()
        for (document,) in following:
            if not self._wanted.is_set():
                self.read_document(document, 0)

    def _read_pool(self) -> None:
        """It grows with the checked sentences, so that a laptop is not kept busy."""
        source = self._source()
        with self._reviews.reading() as db:
            (read,) = db.execute("SELECT count(*) FROM sentences WHERE source = ?", (source,)).fetchone()
            lacking = _FIRST_POOL + _POOL_PER_CHECK * documents.counts(db)["checked"] - read
            query = f"SELECT id FROM sentences WHERE state = 'open' AND {_OUTDATED} ORDER BY doubt DESC, id LIMIT ?"
            ids = [sentence for (sentence,) in db.execute(query, (source, max(0, lacking)))]
        for _ in self._read(_among(ids)):
            if self._wanted.is_set():
                break

    def _source(self) -> str:
        """It changes with whatever predictions depend on."""
        models, kb = self._models, self._models.knowledge
        if models.awaits_labels or (models.in_use is None and kb is None):
            return UNPREDICTED
        asked = models.in_use and models.page_labels_for(models.in_use)
        inputs = models.version, kb and kb.stat().st_mtime_ns, asked
        return hashlib.sha256(ascii(inputs).encode()).hexdigest()[:12]

    def _predictor(self) -> Callable[[Sequence[Document]], Sequence[Document]]:
        model = self._models.in_use and self._models.with_page_labels(self._models.in_use)
        with self._reviews.reading() as db:
            names = labels.names_ever(db)

        def predict(texts: Sequence[Document]) -> Sequence[Document]:
            found = self._batcher.in_turn(model.extract_many, texts) if model else texts
            kb = self._models.knowledge
            return with_listed_names(found, kb, names, bool(model)) if kb else found

        return predict

    def _read(self, condition: str) -> Iterator[tuple[int, int]]:
        """The outdated chunks, the most doubted first. Yields the sentences read so far, and how many there are."""
        if (source := self._source()) == UNPREDICTED:
            return
        with self._reviews.reading() as db:
            query = f"""SELECT document, position / {CHUNK}, count(*) FROM sentences
                WHERE {condition} AND {_OUTDATED} GROUP BY 1, 2 ORDER BY max(doubt) DESC, 1, 2"""
            chunks = list(map(Chunk._make, db.execute(query, (source,))))
        if not chunks:
            return
        total, done, predict = sum(chunk.sentences for chunk in chunks), 0, self._predictor()
        for batch in batched(chunks, _BATCH, lambda chunk: chunk.sentences):
            with self._reviews.reading() as db:
                texts, places = zip(*(_text_of(db, chunk) for chunk in batch), strict=True)
            found = predict(texts)
            with self._reviews.writing() as db:
                for document, (sentences, start) in zip(found, places, strict=True):
                    _save(db, sentences, shared_out(document, list(map(span_of, sentences)), start), source)
            done += sum(chunk.sentences for chunk in batch)
            yield done, total


def _among(ids: Iterable[int]) -> str:
    return f"id IN ({', '.join(map(str, ids))})"


def _text_of(db: sqlite3.Connection, chunk: Chunk) -> tuple[Document, tuple[list[Item], int]]:
    """With its sentences, and the offset at which it begins in its document."""
    whole, first = documents.unannotated(db, chunk.document), chunk.number * CHUNK
    query = "SELECT id, start, end FROM sentences WHERE document = ? AND position BETWEEN ? AND ? ORDER BY position"
    sentences = rows(db, query, chunk.document, first, first + CHUNK - 1)
    if first == 0 and len(sentences) < CHUNK:
        return whole, (sentences, 0)
    part = Span(sentences[0]["start"], sentences[-1]["end"])
    return whole.sliced([part])[0], (sentences, part.start)


def _save(db: sqlite3.Connection, sentences: list[Item], contents: list[Content], source: str) -> None:
    """Not to a sentence that someone has edited meanwhile."""
    contents = list(map(Renames(db).content, contents))
    add_labels_in(db, contents)
    query = f"SELECT content FROM sentences WHERE id = ? AND {_OUTDATED}"
    for sentence, content in zip(sentences, contents, strict=True):
        if before := db.execute(query, (sentence["id"], source)).fetchone():
            new = _around_decisions(content, json.loads(before[0]))
            db.execute(
                "UPDATE sentences SET content = ?, doubt = ?, source = ? WHERE id = ?",
                (json.dumps(new), uncertainty(new), source, sentence["id"]),
            )


def _around_decisions(predicted: Content, before: Content) -> Content:
    """A name that a person labelled everywhere stays. Only a person says that an entity is in no list."""
    decided = [entity for entity in before["entities"] if "score" not in entity]
    entities = [
        {key: value for key, value in entity.items() if value != []}
        for entity in predicted["entities"]
        if not any(span_of(entity).overlaps(span_of(other)) for other in decided)
    ]
    return {**predicted, "entities": sorted([*decided, *entities], key=span_of)}
