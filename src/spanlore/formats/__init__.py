"""Reading and writing documents. Each format is a module with `read`, `write` or both."""

from spanlore.formats.reading import (
    Corpus,
    Source,
    documents_of,
    file_documents,
    files_in,
    name_of,
    read,
    stream,
)
from spanlore.formats.writing import WRITERS, check_output, text_output, write

__all__ = [
    "WRITERS",
    "Corpus",
    "Source",
    "check_output",
    "documents_of",
    "file_documents",
    "files_in",
    "name_of",
    "read",
    "stream",
    "text_output",
    "write",
]
