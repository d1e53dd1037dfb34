"""Documents and scores for a terminal."""

import colorsys
from collections.abc import Iterator, Mapping
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from spanlore.core.document import Document, Entity, Record, Relation, Span
from spanlore.core.links import best_candidate, best_link
from spanlore.report.marks import Marked, hue, marks
from spanlore.report.printable import printable
from spanlore.report.rows import accuracy_line, calibration_line, headings, score_rows


def highlighted(document: Document) -> Text:
    """Entities are bracketed as well as coloured, so they show without colour too."""
    shown = Text()
    if document.id is not None:
        shown.append(printable(f"{document.id}\n"), "dim")
    styles = [""]
    for mark in marks(document):
        if mark.item is None:
            shown.append(printable(mark.text), styles[-1])
        elif mark.kind == "open":
            styles.append(_style(mark.item.entity.label) if mark.item.entity else "underline")
            shown.append("[", styles[-1])
        else:
            style = styles.pop()
            shown.append(printable(_caption(mark.item)) if mark.kind == "close" else "", f"{style} bold")
            shown.append("]", style)
    shown.rstrip()

    def words(span: Span) -> str:
        return printable(" ".join(document.text[span.start : span.end].split()))

    for relation in document.relations or ():
        shown.append(f"\n  {words(relation.head)} ")
        shown.append(printable(f"--{relation.label}{_marks_of(relation)}-->"), "bold")
        shown.append(f" {words(relation.tail)}")
    for record in document.records or ():
        shown.append(printable(f"\n  {record.label}{_marks_of(record)}: "), "bold")
        shown.append(words(record.anchor))
        for field in record.fields:
            shown.append(printable(f"\n    {field.role}: "), "dim")
            shown.append(words(field.span) + printable(f" = {link.id}" if (link := best_link(field)) else ""))
    for entity in document.entities or ():
        for passage in entity.evidence[:1]:
            shown.append(f"\n  {words(entity.span)}", "bold")
            quote = " ".join(passage.text.split())
            shown.append(printable(f", looked up in {passage.source}{quote and ': '}{quote}"), "dim")
    return shown


def score_tables(scores: Mapping[str, Mapping[str, Any]]) -> Iterator[RenderableType]:
    for layer, result in scores.items():
        table = Table(layer, box=None, pad_edge=False)
        for heading in headings(result):
            table.add_column(heading, justify="right")
        for number, row in enumerate(score_rows(result)):
            table.add_row(*(Text(printable(cell)) for cell in row), style="" if number else "bold")
        yield table
        if "errors" in result:
            errors = (f"{count} {kind.replace('_', ' ')}" for kind, count in result["errors"].items())
            yield f"Errors: {', '.join(errors)}."
        if line := calibration_line(result) or accuracy_line(result):
            yield line


def _caption(item: Marked) -> str:
    entity = f" {item.entity.label}{_term_of(item.entity)}{_marks_of(item.entity)}" if item.entity else ""
    return entity + (f" #{item.cluster}" if item.cluster else "")


def _term_of(entity: Entity) -> str:
    if link := best_link(entity):
        return f" = {link.id}"
    return f", guess: {guess.name or guess.id}" if (guess := best_candidate(entity)) else ""


def _marks_of(item: Entity | Relation | Record) -> str:
    return "".join(f", {name}" for name, value in item.attributes.items() if value is True)


def _style(label: str) -> str:
    red, green, blue = (round(255 * part) for part in colorsys.hls_to_rgb(hue(label) / 360, 0.82, 0.75))
    return f"black on rgb({red},{green},{blue})"
