"""Progress on stderr: a bar on a terminal, and an occasional line in a log."""

import time
from datetime import timedelta
from typing import Self

from rich import progress as bars
from rich.console import Console

_SECONDS_BETWEEN_LINES = 30


class Progress:
    def __init__(self, title: str, total: int | None = None, done: int = 0, show: bool = True) -> None:
        self._console = Console(stderr=True, quiet=not show, markup=False, highlight=False, soft_wrap=True)
        self._bar = bars.Progress(
            bars.TextColumn(title),
            bars.BarColumn(),
            bars.MofNCompleteColumn(),
            bars.TextColumn("{task.description}", markup=False),
            console=self._console,
            transient=True,
            redirect_stdout=False,
            disable=not (show and self._console.is_terminal),
        )
        self._task = self._bar.add_task("", total=total, completed=done)
        self._title, self._total, self._first, self._done = title, total, done, done
        self._began = time.monotonic()
        self._next_line = self._began + (0 if total else _SECONDS_BETWEEN_LINES)

    def __enter__(self) -> Self:
        self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if not self._bar.disable:
            self._bar.stop()

    def say(self, message: str) -> None:
        self._console.print(message)

    def advance(self, detail: str = "", count: int = 1) -> None:
        self._done += count
        now = time.monotonic()
        if self._total:
            left = (now - self._began) / (self._done - self._first) * (self._total - self._done)
            detail = f"{timedelta(seconds=round(left))} left  {detail}"
        self._bar.update(self._task, completed=self._done, description=detail)
        if self._bar.disable and now >= self._next_line:
            self.say(
                f"{self._title} {self._done}{f'/{self._total}' if self._total else ''}  {detail}".rstrip()
            )
            self._next_line = now + _SECONDS_BETWEEN_LINES
