"""Slow work in the background, one piece at a time, with its progress and a way to stop."""

import logging
import secrets
import threading
from collections.abc import Callable
from typing import Any

from spanlore.core.errors import SpanloreError


class Task:
    """The work sets `message` and `share` as it goes, and ends early once `stopping` is set."""

    def __init__(self, name: str, work: Callable[["Task"], str]) -> None:
        self.name, self.message, self.failed = name, "", False
        self.token = secrets.token_hex(4)
        self.share: float | None = None
        self.stopping = threading.Event()
        self.thread = threading.Thread(target=self._run, args=(work,), daemon=True)

    def _run(self, work: Callable[["Task"], str]) -> None:
        try:
            self.message = work(self)
        except Exception as error:
            self.message, self.failed = str(error), True
            if not isinstance(error, SpanloreError):
                logging.exception("%s failed", self.name)


class Tasks:
    def __init__(self) -> None:
        self.latest: Task | None = None
        self._starting = threading.Lock()

    @property
    def running(self) -> Task | None:
        return self.latest if self.latest and self.latest.thread.is_alive() else None

    def start(self, name: str, work: Callable[[Task], str]) -> None:
        with self._starting:
            if busy := self.running:
                raise SpanloreError(f"{busy.name} is under way. Try again when it is done.")
            task = Task(name, work)
            task.thread.start()
            self.latest = task

    def status(self) -> dict[str, Any] | None:
        if (task := self.latest) is None:
            return None
        running = task.thread.is_alive()  # before the message, which is final once the thread has ended
        return {name: getattr(task, name) for name in ("name", "token", "message", "share", "failed")} | {
            "running": running
        }
