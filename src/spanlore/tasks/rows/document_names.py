"""Which document a cell names: by its id, or by the end of its path, with or without the suffix."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence

from spanlore.core.document import Document
from spanlore.core.files import COMPRESSED
from spanlore.formats.recognise import SUFFIXES
from spanlore.formats.tables.result_rows import id_of


class DocumentNames:
    def __init__(self, documents: Sequence[Document]) -> None:
        self._documents = defaultdict[tuple[int, str], list[int]](list)
        for at, document in enumerate(documents):
            for key in _keys(str(id_of(document, at + 1))):
                self._documents[key].append(at)
        self.example = str(id_of(documents[0], 1)) if documents else ""

    def named(self, cell: str) -> list[int]:
        """The places of those that fit it best."""
        return (
            next((self._documents[key] for key in _keys(cell) if key in self._documents), []) if cell else []
        )


def _keys(name: str) -> Iterator[tuple[int, str]]:
    """The surest first. A spreadsheet drops the zeros of 007."""
    yield 0, name.strip()
    parts = re.split(r"[/\\]", unicodedata.normalize("NFC", name.strip().casefold()))
    stem = parts[-1]
    for known in (COMPRESSED, SUFFIXES):
        before, dot, suffix = stem.rpartition(".")
        stem = before if before and dot + suffix in known else stem
    # An id such as 2024/17 is no path, and does not end as 2023/17 does.
    starts = range(len(parts)) if stem != parts[-1] or not stem.isdecimal() else range(1)
    for tier, last in enumerate((parts[-1], stem, stem.lstrip("0") if stem.isdecimal() else stem), start=1):
        yield from ((tier, "/".join([*parts[start:-1], last])) for start in starts)
