"""Documents and scores for a terminal."""

import colorsys
import re
from collections.abc import Iterator, Mapping
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from spanlore.document import Document
from spanlore.report.marks import hue, marks

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Users' text must not drive the terminal."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def highlighted(document: Document) -> Text:
    """Entities are bracketed as well as coloured, so they show without colour too."""
    shown = Text()
    if document.id is not None:
        shown.append(printable(f"{document.id}\n"), "dim")
    styles = [""]
    for mark in marks(document):
        if mark.entity is None:
            shown.append(printable(mark.text), styles[-1])
        elif mark.kind == "open":
            styles.append(_style(mark.entity.label))
            shown.append("[", styles[-1])
        else:
            style = styles.pop()
            shown.append(printable(f" {mark.entity.label}") if mark.kind == "close" else "", f"{style} bold")
            shown.append("]", style)
    shown.rstrip()
    for entity in document.entities or ():
        for passage in entity.evidence[:1]:
            shown.append(printable(f"\n  {' '.join(entity.text.split())}"), "bold")
            shown.append(
                printable(f", looked up in {passage.source}: {' '.join(passage.text.split())}"), "dim"
            )
    return shown


def score_tables(scores: Mapping[str, Mapping[str, Any]]) -> Iterator[RenderableType]:
    for layer, result in scores.items():
        table = Table(layer, box=None, pad_edge=False)
        for heading in ("precision", "recall", "F1", "gold"):
            table.add_column(heading, justify="right")
        splits = [(f"({name.replace('_', ' ')})", row) for name, row in result.get("splits", {}).items()]
        for name, row in (("all", result), *result["labels"].items(), *splits):
            figures = [f"{100 * row[key]:.1f}" for key in ("precision", "recall", "f1")]
            table.add_row(
                Text(printable(name)), *figures, str(row["gold"]), style="bold" if row is result else ""
            )
        yield table
        if "errors" in result:
            errors = (f"{count} {kind.replace('_', ' ')}" for kind, count in result["errors"].items())
            yield f"Errors: {', '.join(errors)}."


def _style(label: str) -> str:
    red, green, blue = (round(255 * part) for part in colorsys.hls_to_rgb(hue(label) / 360, 0.82, 0.75))
    return f"black on rgb({red},{green},{blue})"
