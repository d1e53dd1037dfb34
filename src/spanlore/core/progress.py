"""Progress on stderr: a bar on a terminal, and an occasional line in a log."""

import sys
import time
from datetime import timedelta
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    import rich.progress

_SECONDS_BETWEEN_LINES = 30


class Progress:
    def __init__(self, title: str, total: int | None = None, done: int = 0, show: bool = True) -> None:
        self._bar = _bar(title, total, done) if show and sys.stderr.isatty() else None
        self._title, self._total, self._first, self._done, self._show = title, total, done, done, show
        self._began = time.monotonic()
        self._next_line = self._began + (0 if total else _SECONDS_BETWEEN_LINES)

    def __enter__(self) -> Self:
        if self._bar:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._bar:
            self._bar.stop()

    def say(self, message: str) -> None:
        if self._bar:
            self._bar.console.print(message)
        elif self._show:
            print(message, file=sys.stderr, flush=True)

    def advance(self, detail: str = "", count: int = 1) -> None:
        self._done += count
        now = time.monotonic()
        if self._total:
            left = (now - self._began) / (self._done - self._first) * (self._total - self._done)
            detail = f"{timedelta(seconds=round(left))} left  {detail}"
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=self._done, description=detail)
        elif now >= self._next_line:
            self.say(
                f"{self._title} {self._done}{f'/{self._total}' if self._total else ''}  {detail}".rstrip()
            )
            self._next_line = now + _SECONDS_BETWEEN_LINES


def _bar(title: str, total: int | None, done: int) -> "rich.progress.Progress":
    from rich import progress as bars  # slow to import, and a log can do without
    from rich.console import Console

    bar = bars.Progress(
        bars.TextColumn(title),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True, markup=False, highlight=False, soft_wrap=True),
        transient=True,
        redirect_stdout=False,
    )
    bar.add_task("", total=total, completed=done)
    return bar
