"""Tables of facts in the format that a suffix names."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO

from spanlore import formats
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.files import suffix_of
from spanlore.core.output import check_free, check_writable, replacing
from spanlore.formats.json_objects import json_line
from spanlore.formats.tables.graphml import Item, write_graph
from spanlore.formats.tables.record_rows import RecordTable
from spanlore.formats.tables.result_rows import Row
from spanlore.formats.tables.table_writing import Sheet, Tabular, write_csv, write_workbook
from spanlore.report.facts_page import PageTable, write_facts_page
from spanlore.tasks.facts.table import Table

_GRAPH_KEYS = dict.fromkeys(("name", "link_id", "link_source", "label", "relation", "evidence"), "string")
_GRAPH_KEYS |= dict.fromkeys(("documents", "mentions", "negated", "checked"), "int") | {"score": "double"}


AnyTable = Table | RecordTable


def check_target(target: Path, of: str | None, overwrite: bool) -> None:
    if suffix_of(target) not in _TEXT_WRITERS and target.suffix.lower() != ".xlsx":
        raise SpanloreError(
            f"facts are written as .xlsx, {', '.join(_TEXT_WRITERS)}. End the name in one.", str(target)
        )
    if of == "records" and not holds_records(target):
        raise SpanloreError(
            "a graph holds no records. Write them as .xlsx, .csv, .jsonl or .html.", str(target)
        )
    check_free(target, overwrite)
    check_writable(target)


def holds_every_kind(target: Path) -> bool:
    return suffix_of(target) not in (".csv", ".jsonl")


def holds_records(target: Path) -> bool:
    return suffix_of(target) != ".graphml"


def write_facts(tables: list[AnyTable], target: Path, overwrite: bool, notices: Notices) -> None:
    if target.suffix.lower() == ".xlsx":
        with replacing(target, overwrite=overwrite) as draft:
            write_workbook(dict(_sheets(tables)), draft, notices)
    else:
        with formats.text_output(target, overwrite) as out:
            _TEXT_WRITERS[suffix_of(target)](tables, out, notices)


def _sheets(tables: list[AnyTable]) -> Iterator[tuple[str, Tabular]]:
    yield from ((table.kind, table) for table in tables if isinstance(table, RecordTable))
    for at, table in enumerate(_merged(tables)):
        yield table.kind if at else "facts", table
        yield f"mentions of {table.kind}" if at else "mentions", Sheet(["fact"], table.mentions())


def _merged(tables: list[AnyTable]) -> list[Table]:
    return [table for table in tables if isinstance(table, Table)]


def _graph(tables: list[Table]) -> Iterator[Item]:
    """Things are its nodes, and relations its edges."""
    nodes: set[int] = set()
    for row, head, tail in (fact for table in reversed(tables) for fact in table.facts(as_text=True)):
        if tail is None:
            nodes.add(head)
            yield Item((f"n{head}",), row | {"link_id": row["id"]})
            continue
        for end, number in (("head", head), ("tail", tail)):
            if number not in nodes:
                nodes.add(number)
                term = {"link_id": row[f"{end}_id"], "link_source": row[f"{end}_source"]}
                yield Item((f"n{number}",), {"name": row[end], "label": row[f"{end}_label"]} | term)
        yield Item((f"n{head}", f"n{tail}"), row)


def _page_table(table: AnyTable) -> PageTable:
    """It also counts each merged row's uncertain mentions, which the other formats mark in the evidence."""
    if isinstance(table, RecordTable):
        return PageTable(table.kind, table.columns, len(table), table.rows())

    def rows() -> Iterator[Row]:
        for row, head, tail in table.facts():
            uncertain = sum("uncertain" in place for place in row["evidence"])
            yield row | {"uncertain": uncertain, "things": [head, tail]}

    at = table.columns.index("score")
    return PageTable(table.kind, [*table.columns[:at], "uncertain", *table.columns[at:]], len(table), rows())


_TEXT_WRITERS: dict[str, Callable[[list[AnyTable], TextIO, Notices], None]] = {
    ".csv": lambda tables, out, _: write_csv(tables[0], out),
    ".jsonl": lambda tables, out, _: out.writelines(map(json_line, tables[0].rows())),
    ".graphml": lambda tables, out, _: write_graph(_graph(_merged(tables)), _GRAPH_KEYS, out),
    ".html": lambda tables, out, notices: write_facts_page(list(map(_page_table, tables)), out, notices),
}
