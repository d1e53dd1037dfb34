"""A text file is one document."""

from collections.abc import Iterator
from pathlib import Path

from spanlore.document import Document
from spanlore.formats.request import Request
from spanlore.formats.source import open_text


def read(path: Path, request: Request) -> Iterator[Document]:
    with open_text(path, newline="") as text:
        content = text.read()
    yield Document(content, id=str(path), origin=str(path))
