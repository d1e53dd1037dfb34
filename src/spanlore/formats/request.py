"""What a caller asks of a reader, beyond the path."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from spanlore.core.errors import Notices, SpanloreError


@dataclass(frozen=True)
class Request:
    """With `set_aside`, a bad record goes there with its reason, and reading goes on."""

    format: str | None = None
    text_column: str | None = None
    offsets: str | None = None
    notices: Notices = field(default_factory=Notices)
    set_aside: Callable[[str, Any], None] | None = None
    annotated: Sequence[str] | None = None

    @contextmanager
    def guarded(self, record: Any) -> Iterator[None]:
        try:
            yield
        except SpanloreError as error:
            if self.set_aside is None:
                raise
            self.set_aside(str(error), record)
