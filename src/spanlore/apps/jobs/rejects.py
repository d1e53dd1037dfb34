"""Records that could not be read, each with its reason."""

import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.output import replacing


class Rejects:
    def __init__(self, notices: Notices) -> None:
        self._count, self._first, self._notices = 0, "", notices
        self._spool = tempfile.SpooledTemporaryFile(1 << 20)  # noqa: SIM115 (closed by `finish`)

    def add(self, reason: str, record: Any) -> None:
        if self._count and reason.partition(": ")[2].startswith("is empty"):
            return  # because its records were all set aside
        self._count, self._first = self._count + 1, self._first or reason
        self._notices.add("rejected", "Files or records that could not be read", reason)
        self._spool.write(json.dumps({"reason": reason, "record": record}, default=str).encode() + b"\n")

    def finish(self, output: Path | None) -> None:
        """Saves them beside the output, if there is one, and raises if there were any."""
        place = output and Path(f"{output}.rejected")
        with self._spool:
            if place and self._count:
                self._spool.seek(0)
                with replacing(place) as draft, draft.open("wb") as out:
                    shutil.copyfileobj(self._spool, out)
                raise SpanloreError(
                    f"{self._first} Records set aside: {self._count}, in {place}. The rest is in {output}."
                )
        if self._count:
            raise SpanloreError(f"{self._first} Records left out: {self._count}.")
        if place:
            place.unlink(missing_ok=True)  # of an earlier run
