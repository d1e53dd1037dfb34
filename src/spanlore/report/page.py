"""Self-contained HTML pages of results and of an evaluation."""

import html
import io
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, TextIO

from spanlore.core.document import Document, Entity
from spanlore.core.errors import Notices
from spanlore.core.links import best_candidate, best_link
from spanlore.report import rows as score_rows
from spanlore.report.marks import marks
from spanlore.report.privacy import shareable_evidence, without_folders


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
        for record in document.records or ():
            words = dict.fromkeys(field.text for field in record.fields) or [
                document.text[slice(*record.anchor)]
            ]
            self.names[record.label][" ".join(" · ".join(words).split())] += 1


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
    title = f"Evaluation of {without_folders(name)}" if name else "Evaluation"
    _write_documents(rows, out, title=title, scores=scores, notices=notices)


def framed(document: Document) -> str:
    """For a notebook. A frame keeps the page's styles and the notebook's apart."""
    out = io.StringIO()
    _write_documents([(document, ())], out, title="")
    rows = len(document.text) // 60 + document.text.count("\n") + len(document.relations or ())
    rows += sum(len(record.spans) for record in document.records or ())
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
                template("document.html").generate(number=count, labels=labels, **marked, **values)
            )
        articles.seek(0)
        out.writelines(
            template("page.html").generate(articles=articles, count=count, labels=labels, **values)
        )


def _marked(document: Document, mistakes: Sequence[Any], evaluated: bool) -> dict[str, Any]:
    """Its text also shows the gold entities that were not found. In an evaluation, only mistakes answer a filter."""
    unmatched = [mistake.gold for mistake in mistakes if not mistake.kind.endswith("_link")]
    missed = [gold for gold in unmatched if isinstance(gold, Entity)]
    wrong = [mistake.predicted for mistake in mistakes if isinstance(mistake.predicted, Entity)]
    items = (
        [item for mistake in mistakes for item in mistake[1:]]
        if evaluated
        else [*(document.entities or ()), *(document.relations or ()), *(document.records or ())]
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
def template(name: str) -> Any:
    from jinja2 import Environment, PackageLoader  # slow to import, and most runs write no page

    environment = Environment(loader=PackageLoader("spanlore.report", ""), autoescape=True, trim_blocks=True)
    helpers = best_candidate, best_link, shareable_evidence, without_folders
    environment.policies["json.dumps_kwargs"] = {}  # keys stay in their order
    environment.filters |= {helper.__name__: helper for helper in helpers}
    return environment.get_template(name, globals={"rows": score_rows})
