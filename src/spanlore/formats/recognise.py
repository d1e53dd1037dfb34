"""Which format a file is in. Content counts for more than the name: CoNLL files are often called `.txt`."""

import re
from itertools import islice
from pathlib import Path

from spanlore.errors import SpanloreError
from spanlore.formats import conll, conll2012
from spanlore.formats.records import json_records
from spanlore.formats.source import numbered_lines, suffix_of

SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".conll", ".iob", ".iob2", ".bio", ".bmes"), "conll"),
    **dict.fromkeys((".conll2012", ".gold_conll", ".v4_gold_conll"), "conll2012"),
    **dict.fromkeys((".txt", ".text", ".md", ".markdown", ".rst"), "text"),
}
_STRUCTURED = (".csv", ".tsv", ".html", ".htm", ".xml", ".pdf", ".rtf")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:')
_SAMPLE_LINES = 200


def recognise(path: Path) -> str:
    lines = [line[:1000] for _, line in islice(numbered_lines(path), _SAMPLE_LINES)]
    suffix = suffix_of(path)
    if _JSON_START.match("\n".join(lines)):
        return _kind_of_json(path)
    if next(filter(str.strip, lines), "").lower().startswith(conll2012.BEGIN):
        return "conll2012"
    if conll.resembles(lines):
        return "conll"
    if suffix in _STRUCTURED:
        raise SpanloreError(
            f"{suffix} files cannot be read, unless their rows are a token and a tag. "
            "Convert it to JSONL, or pass --format text to read it as one text.",
            str(path),
        )
    return SUFFIXES.get(suffix, "text")


def _kind_of_json(path: Path) -> str:
    record, _ = next(json_records(path))
    if "text" in record:
        return "jsonl"
    return (
        "dygie" if "sentences" in record else "spert" if {"tokens", "entities"} <= record.keys() else "jsonl"
    )
