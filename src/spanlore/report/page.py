"""One self-contained HTML page, written as its documents arrive."""

from collections.abc import Iterable, Mapping
from typing import Any, TextIO

from jinja2 import Environment, PackageLoader

from spanlore.document import Document
from spanlore.errors import Notices
from spanlore.report.marks import hue, marks
from spanlore.report.rows import score_rows
from spanlore.scoring import Pair
from spanlore.scoring.entities import mistakes


def write(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    _render(out, "Extraction", rows=((None, document) for document in documents))


def write_evaluation(pairs: Iterable[Pair], scores: Mapping[str, Any], out: TextIO) -> None:
    _render(out, "Evaluation", rows=pairs, scores=scores)


def _render(out: TextIO, title: str, **values: Any) -> None:
    environment = Environment(loader=PackageLoader("spanlore.report", ""), autoescape=True, trim_blocks=True)
    template = environment.get_template("page.html")
    out.writelines(
        template.generate(
            title=title, marks=marks, hue=hue, mistakes=mistakes, score_rows=score_rows, **values
        )
    )
