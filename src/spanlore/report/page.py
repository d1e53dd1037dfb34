"""One self-contained HTML page, written as its documents arrive."""

import html
import io
from collections.abc import Iterable, Mapping
from typing import Any, TextIO

from spanlore.core.document import Document
from spanlore.core.errors import Notices
from spanlore.report.marks import hue, marks
from spanlore.report.rows import accuracy_line, calibration_line, score_rows


def write(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    _render(out, "Extraction", rows=((document, ()) for document in documents))


def write_evaluation(
    rows: Iterable[tuple[Document, Iterable[Any]]], scores: Mapping[str, Any], out: TextIO
) -> None:
    """A row is a prediction with its mistakes."""
    _render(out, "Evaluation", rows=rows, scores=scores)


def framed(document: Document) -> str:
    """For a notebook. A frame keeps the page's styles and the notebook's apart."""
    out = io.StringIO()
    _render(out, "", rows=[(document, ())])
    rows = len(document.text) // 60 + document.text.count("\n") + len(document.relations or ())
    style = f"width: 100%; height: {min(36, 10 + 2.2 * rows):.0f}em; border: 0; resize: vertical"
    return (
        f'<iframe sandbox title="Document" style="{style}" srcdoc="{html.escape(out.getvalue())}"></iframe>'
    )


def _render(out: TextIO, title: str, **values: Any) -> None:
    from jinja2 import Environment, PackageLoader  # slow to import, and most runs write no page

    environment = Environment(loader=PackageLoader("spanlore.report", ""), autoescape=True, trim_blocks=True)
    template = environment.get_template("page.html")
    out.writelines(
        template.generate(
            title=title,
            marks=marks,
            hue=hue,
            accuracy_line=accuracy_line,
            score_rows=score_rows,
            calibration_line=calibration_line,
            **values,
        )
    )
