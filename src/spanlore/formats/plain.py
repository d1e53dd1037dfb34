"""A text file is one document."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TextIO

from spanlore.core.document import Document
from spanlore.core.errors import Notices
from spanlore.core.files import open_text
from spanlore.formats.request import Request


def read(path: Path, request: Request) -> Iterator[Document]:
    with open_text(path, newline="") as text:
        content = text.read()
    yield Document(content, id=str(path), origin=str(path))


def write(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    """The texts alone, with a blank line between two."""
    for number, document in enumerate(documents):
        if next(document.spans(), None):
            notices.add("annotations-lost", "Documents written as text alone", document.place)
        out.write("\n" * bool(number) + document.text.removesuffix("\n") + "\n")
