"""A self-contained page of facts, which can be searched and sorted."""

import base64
import hashlib
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from itertools import islice
from typing import Any, NamedTuple, TextIO

from spanlore.core.errors import Notices
from spanlore.report.page import template

_MOST_ROWS, _MOST_QUOTES = 100_000, 50


class PageTable(NamedTuple):
    """Besides its columns, a merged row has the numbers of its `things`, by which the graph is drawn."""

    kind: str
    columns: Sequence[str]
    length: int
    rows: Iterable[dict[str, Any]]


def write_facts_page(tables: Sequence[PageTable], out: TextIO, notices: Notices) -> None:
    if any(table.length > _MOST_ROWS for table in tables):
        message = f"The page has the first {_MOST_ROWS:,} rows of a table. The other formats have them all."
        notices.add("page-full", message)
    script = files("spanlore.report").joinpath("facts.js").read_text("utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    shown = [table._replace(rows=_shown_rows(table)) for table in tables]
    out.writelines(
        template("facts.html").generate(
            title="Facts", notices=notices, script=script, digest=digest, tables=shown
        )
    )


def _shown_rows(table: PageTable) -> Iterator[dict[str, Any]]:
    for row in islice(table.rows, _MOST_ROWS):
        yield row if table.kind == "records" else row | {"evidence": row["evidence"][:_MOST_QUOTES]}
