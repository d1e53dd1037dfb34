"""Self-contained HTML pages of results, of an evaluation and of facts."""

import base64
import hashlib
import html
import io
import json
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from importlib.resources import files
from itertools import islice
from typing import Any, TextIO

from spanlore.core.document import Document, Entity
from spanlore.core.errors import Notices
from spanlore.report import rows as score_rows
from spanlore.report.marks import marks

_MOST_FACTS, _MOST_QUOTES = 100_000, 50


class _Labels:
    """Numbers labels as they come, which gives each a colour of its own, and counts what they mark."""

    def __init__(self) -> None:
        self.numbers: dict[str, int] = {}
        self.names = defaultdict[str, Counter[str]](Counter)

    def __getitem__(self, label: str) -> int:
        return self.numbers.setdefault(label, len(self.numbers))

    def count(self, document: Document) -> None:
        for entity in document.entities or ():
            self.names[entity.label][" ".join(entity.text.split())] += 1
        for relation in document.relations or ():
            ends = (" ".join(document.text[slice(*end)].split()) for end in (relation.head, relation.tail))
            self.names[relation.label][" → ".join(ends)] += 1


def write(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    _write_documents(((document, ()) for document in documents), out, title="Extraction", notices=notices)


def write_evaluation(
    rows: Iterable[tuple[Document, Sequence[Any]]],
    scores: Mapping[str, Any],
    name: str,
    notices: Notices,
    out: TextIO,
) -> None:
    """A row is a prediction with its mistakes."""
    title = f"Evaluation of {name}" if name else "Evaluation"
    _write_documents(rows, out, title=title, scores=scores, notices=notices)


def write_facts_page(
    columns: Sequence[str], rows: Iterable[dict[str, Any]], out: TextIO, notices: Notices
) -> None:
    rest = iter(rows)
    shown = [row | {"evidence": row.get("evidence", [])[:_MOST_QUOTES]} for row in islice(rest, _MOST_FACTS)]
    if next(rest, None):
        notices.add(
            "page-full", f"The page has the first {_MOST_FACTS:,} rows. The other formats have them all."
        )
    script = files("spanlore.report").joinpath("facts.js").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    data = json.dumps({"columns": columns, "rows": shown}).replace("<", "\\u003c")
    out.writelines(
        _template("facts.html").generate(
            title="Facts", notices=notices, script=script, digest=digest, data=data
        )
    )


def framed(document: Document) -> str:
    """For a notebook. A frame keeps the page's styles and the notebook's apart."""
    out = io.StringIO()
    _write_documents([(document, ())], out, title="")
    rows = len(document.text) // 60 + document.text.count("\n") + len(document.relations or ())
    style = f"width: 100%; height: {min(36, 10 + 2.2 * rows):.0f}em; border: 0; resize: vertical"
    return (
        f'<iframe sandbox title="Document" style="{style}" srcdoc="{html.escape(out.getvalue())}"></iframe>'
    )


def _write_documents(rows: Iterable[tuple[Document, Sequence[Any]]], out: TextIO, **values: Any) -> None:
    """The page opens with what is known only at the end, so its documents wait in a file."""
    labels, count = _Labels(), 0
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="") as articles:
        for count, (document, mistakes) in enumerate(rows, start=1):
            labels.count(document)
            marked = _marked(document, mistakes, "scores" in values)
            articles.writelines(
                _template("document.html").generate(number=count, labels=labels, **marked, **values)
            )
        articles.seek(0)
        out.writelines(
            _template("page.html").generate(articles=articles, count=count, labels=labels, **values)
        )


def _marked(document: Document, mistakes: Sequence[Any], evaluated: bool) -> dict[str, Any]:
    """Its text also shows the gold entities that were not found. In an evaluation, only mistakes answer a filter."""
    missed = [own.gold for own in mistakes if isinstance(own.gold, Entity)]
    wrong = [own.predicted for own in mistakes if isinstance(own.predicted, Entity)]
    items = (
        [item for own in mistakes for item in own[1:]]
        if evaluated
        else [*(document.entities or ()), *(document.relations or ())]
    )
    return {
        "document": document,
        "mistakes": mistakes,
        "marks": marks(
            replace(document, entities=[*(document.entities or ()), *missed]) if missed else document
        ),
        "verdicts": dict.fromkeys(missed, "missed") | dict.fromkeys(wrong, "wrong"),
        "filed_under": dict.fromkeys(getattr(item, "label", "coreference") for item in items if item),
    }


@cache
def _template(name: str) -> Any:
    from jinja2 import Environment, PackageLoader  # slow to import, and most runs write no page

    environment = Environment(loader=PackageLoader("spanlore.report", ""), autoescape=True, trim_blocks=True)
    return environment.get_template(name, globals={"rows": score_rows})
