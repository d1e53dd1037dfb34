"""One thread extracts, so that concurrent requests share batches, and a large one takes turns with the others."""

import asyncio
import queue
import threading
import time
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import NamedTuple

from starlette.exceptions import HTTPException

from spanlore.core.document import Document
from spanlore.model.model import batches

MOST_WAITING = 256
MOST_CHARACTERS_WAITING = 32 << 20
_CHARACTERS_AT_ONCE = 30_000
_PATIENCE = 0.1  # how long to wait for more requests, as a share of the time that the last batch took
Extract = Callable[[Sequence[Document]], Iterable[Document]]


class _Waiting(NamedTuple):
    documents: Sequence[Document]
    characters: int
    answer: Future[list[Document]]


class Batcher:
    def __init__(self, extract: Extract) -> None:
        self._extract, self._queue = extract, queue.SimpleQueue[_Waiting]()
        self._requests = self._characters = 0  # changed only on the event loop
        self._clients = 0  # whose requests were open when the last batch was done
        self._turn = threading.Lock()
        threading.Thread(target=self._work, daemon=True).start()

    async def __call__(self, documents: Sequence[Document]) -> AsyncIterator[Document]:
        characters = _characters_in(documents)
        if self._requests >= MOST_WAITING or self._characters + characters > MOST_CHARACTERS_WAITING:
            raise HTTPException(
                429, "Too many requests are waiting. Try again shortly.", {"retry-after": "1"}
            )
        self._requests, self._characters = self._requests + 1, self._characters + characters
        try:
            for part in batches(documents):
                for document in await asyncio.wrap_future(self.submit(part)):
                    yield document
        finally:
            self._requests, self._characters = self._requests - 1, self._characters - characters

    def submit(self, documents: Sequence[Document]) -> Future[list[Document]]:
        self._queue.put(waiting := _Waiting(documents, _characters_in(documents), Future()))
        return waiting.answer

    def in_turn(self, extract: Extract, documents: Sequence[Document]) -> list[Document]:
        """For other threads, and other models: only one extracts at a time."""
        with self._turn:
            return list(extract(documents))

    def _work(self) -> None:
        deadline = 0.0
        while True:
            batch, began = self._gathered(deadline), time.monotonic()
            self._answer([request for request in batch if request.answer.set_running_or_notify_cancel()])
            deadline = time.monotonic() + _PATIENCE * (time.monotonic() - began)

    def _gathered(self, deadline: float) -> list[_Waiting]:
        """Clients that were just answered soon ask again. A text alone costs twice as much as one among others."""
        batch = [self._queue.get()]
        with suppress(queue.Empty):
            while sum(request.characters for request in batch) < _CHARACTERS_AT_ONCE:
                wait = deadline - time.monotonic() if len(batch) < self._clients else 0
                batch.append(self._queue.get(timeout=max(0, wait)))
        return batch

    def _answer(self, batch: list[_Waiting]) -> None:
        try:
            found = iter(
                self.in_turn(self._extract, [document for request in batch for document in request.documents])
            )
        except Exception as error:
            if len(batch) == 1:
                batch[0].answer.set_exception(error)
            else:  # one request's fault must not fail its mates
                for request in batch:
                    self._answer([request])
            return
        self._clients = self._requests
        for request in batch:
            request.answer.set_result([next(found) for _ in request.documents])


def _characters_in(documents: Iterable[Document]) -> int:
    return sum(len(document.text) for document in documents)
