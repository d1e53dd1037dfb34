"""A text file is one document."""

from collections.abc import Iterator
from pathlib import Path

from spanlore.core.document import Document
from spanlore.core.files import open_text
from spanlore.formats.request import Request


def read(path: Path, request: Request) -> Iterator[Document]:
    with open_text(path, newline="") as text:
        content = text.read()
    yield Document(content, id=str(path), origin=str(path))
