"""PDF, docx and HTML: each file is one document, whose offsets count in the text that is extracted here."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spanlore.core.document import Document
from spanlore.core.errors import SpanloreError, needs
from spanlore.core.files import check_unpacked_size, open_text, opened_by_library
from spanlore.formats.request import Request
from spanlore.text.words import is_unspaced

_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def read_pdf(path: Path, request: Request) -> Iterator[Document]:
    with needs("files"):
        from pypdf import PdfReader
    logging.getLogger("pypdf").setLevel(logging.ERROR)  # it warns of every flaw that it mends
    with opened_by_library(path, "a PDF that opens without a password"):
        pages = [_unwrapped(page.extract_text()) for page in PdfReader(path).pages]
    if not any(pages):
        raise SpanloreError(
            "holds no text: it looks like a scan. Run OCR on it first, with OCRmyPDF say.", str(path)
        )
    starts, parts, length = [], [], 0
    for number, page in enumerate(pages, start=1):
        if not page:
            request.notices.add("scanned-page", "Pages without text, perhaps scans", f"{path}, page {number}")
        starts.append(length)
        parts.append(
            page + (" " if page[-1:].isalpha() else "\n\n")
        )  # a sentence may run on to the next page
        length += len(parts[-1])
    yield Document("".join(parts).rstrip(), id=str(path), origin=str(path), pages=starts)


def read_docx(path: Path, request: Request) -> Iterator[Document]:
    with needs("files"):
        import docx
    with opened_by_library(path, "a Word document"), path.open("rb") as file:
        check_unpacked_size(path)
        body = docx.Document(file).element.body
        # Every paragraph in order, also inside tables and content controls, with tracked insertions.
        paragraphs = [_paragraph(own) for own in body.xpath(".//w:p[not(ancestor::w:p)]")]
    yield Document("\n\n".join(filter(str.strip, paragraphs)), id=str(path), origin=str(path))


def read_html(path: Path, request: Request) -> Iterator[Document]:
    with needs("files"):
        import html_text
    with open_text(path) as file:
        text = html_text.extract_text(file.read())
    yield Document(text, id=str(path), origin=str(path))


def _paragraph(element: Any) -> str:
    return "".join(run.text for run in element.xpath(".//w:r[not(ancestor::w:moveFrom)][not(ancestor::w:r)]"))


def _unwrapped(page: str) -> str:
    """Line ends in a PDF are layout. A hyphen before a small letter goes with them."""
    page = (
        re.sub(r"[^\S\n]+", " ", page.translate(_LIGATURES)).replace(" \n", "\n").replace("\n ", "\n").strip()
    )
    page = re.sub(r"(?<=\w)[-\u00ad]\n(\w)", lambda m: m[1] if m[1].islower() else f"-{m[1]}", page)

    def joint(match: re.Match[str]) -> str:
        return "" if is_unspaced(page[match.start() - 1]) and is_unspaced(page[match.end()]) else " "

    return re.sub(r"(?<!\n)\n(?!\n)", joint, page)
