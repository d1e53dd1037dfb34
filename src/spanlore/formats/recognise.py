"""Which format a file is in. Content counts for more than the name: CoNLL files are often called `.txt`."""

import re
import zipfile
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from spanlore.core.errors import SpanloreError
from spanlore.core.files import opened_by_library, suffix_of
from spanlore.formats.documents import citations, mail
from spanlore.formats.json_objects import JSON_START, read_records
from spanlore.formats.labelled import (
    argilla,
    brat,
    conll,
    conll2012,
    conllu,
    doccano,
    huggingface,
    label_studio,
    prodigy,
    pubtator,
    webanno,
)
from spanlore.formats.request import Request

_BINARY = {f".{name}": name for name in ("pdf", "docx", "xlsx", "parquet", "spacy")}
SUFFIXES = {
    **dict.fromkeys((".jsonl", ".ndjson", ".json"), "jsonl"),
    **dict.fromkeys((".conll", ".iob", ".iob2", ".bio", ".bmes"), "conll"),
    **dict.fromkeys((".conll2012", ".gold_conll", ".v4_gold_conll"), "conll2012"),
    **dict.fromkeys((".txt", ".text", ".md", ".markdown", ".rst"), "text"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **_BINARY,
    ".ann": "brat",
    ".conllu": "conllu",
    ".pubtator": "pubtator",
    **dict.fromkeys((".nbib", ".medline"), "medline"),
    ".ris": "ris",
    **dict.fromkeys((".eml", ".mbox", ".mbx"), "mail"),
}
_SIGNATURES = {b"%PDF-": "pdf", b"PAR1\x15": "parquet", b"x\x9c": "spacy", b"SQLite format 3\0": "reviews"}
_UNREAD = (".xml", ".rtf", ".doc", ".xls", ".odt", ".ods", ".msg", ".pst")
_HTML_START = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html)\b", re.IGNORECASE)
_STRUCTURE = re.compile(r'\s*(<[\w?!/]|[\[{]+\s*(["\[{]|$)|[\]}],?$|"[^"]*":|[\w.-]+\t)')
_SAMPLE = 200


def recognise(path: Path, request: Request) -> str:
    suffix = suffix_of(path)
    if binary := by_signature(path) or _BINARY.get(suffix):
        return binary
    if is_brat(path):
        return "brat"
    if SUFFIXES.get(suffix) == "mail" or mail.resembles(path):  # its parts name their own encodings
        return "mail"
    if suffix in _UNREAD:
        raise SpanloreError(
            f"{suffix} files cannot be read. Save it as text, docx, xlsx, PDF or .eml, or pass --format text.",
            str(path),
        )
    lines = [line[:1000] for _, line in islice(request.lines(path), _SAMPLE)]
    if JSON_START.match("\n".join(lines)):
        return _kind_of_json(path, request)
    if _HTML_START.match("\n".join(lines)):
        return "html"
    first = next(filter(str.strip, lines), "")
    if first.lower().startswith(conll2012.BEGIN):
        return "conll2012"
    if first.startswith(webanno.OPENING):
        return "webanno"
    if pubtator.PASSAGE.match(first):
        return "pubtator"
    if any(map(citations.OPENING.match, lines[:10])):
        return "ris"
    if label_studio.is_table(lines):
        return "label-studio-csv"
    if request.text_columns and SUFFIXES.get(suffix, "csv") == "csv":
        return "csv"
    if request.token_column or request.tag_columns:
        return "conll"
    if conllu.resembles(lines):
        return "conllu"
    kind = "conll" if conll.resembles(lines) else SUFFIXES.get(suffix, "text")
    if kind == "text" and ((suffix and suffix not in SUFFIXES) or _looks_structured(lines)):
        message = "Files of no known structure, each read as one page of prose (--format overrides)"
        request.notices.add("as-prose", message, str(path))
    return kind


def has_only_empty_lists(path: Path, request: Request) -> bool:
    """Where spans would be. Such a file is ours or doccano's, and only its neighbours can tell."""
    records = read_records(path, replace(request, set_aside=lambda *_: None), lambda record, _: record)
    return all(isinstance(r, dict) and _hinted_kind(r) and not _kind_of_record(r) for r in records)


def _looks_structured(lines: list[str]) -> bool:
    """As markup, JSON or rows of as many cells."""
    rows = list(filter(str.strip, lines))
    cells = Counter((mark, row.count(mark)) for row in rows for mark in "\t|;," if mark in row)
    even = max(cells.values(), default=0) > max(2, 0.8 * len(rows))
    return even or 2 * sum(bool(_STRUCTURE.match(row)) for row in rows) > len(rows)


def is_brat(path: Path) -> bool:
    suffix = path.suffix.lower()
    return suffix == ".ann" or (suffix == ".txt" and brat.annotations_of(path) is not None)


def by_signature(path: Path) -> str | None:
    with path.open("rb") as file:
        start = file.read(16)
    if start.startswith(b"PK\x03\x04"):
        with opened_by_library(path, "a Word or Excel file"), zipfile.ZipFile(path) as archive:
            folders = {name.partition("/")[0] for name in archive.namelist()}
        if not folders & {"word", "xl"}:
            raise SpanloreError("is a zip archive. Unpack it, and name the files inside.", str(path))
        return "docx" if "word" in folders else "xlsx"
    return next((name for signature, name in _SIGNATURES.items() if start.startswith(signature)), None)


def _kind_of_json(path: Path, request: Request) -> str:
    """The first records may have no spans to tell by, so the search goes on while they hint at an export."""
    records = read_records(path, replace(request, set_aside=lambda *_: None), lambda record, _: record)
    fallback = None
    for number, record in enumerate(records):
        if isinstance(record, dict):
            if kind := _kind_of_record(record):
                return kind
            fallback = fallback or _hinted_kind(record)
        if number >= (50 * _SAMPLE if fallback else _SAMPLE):
            break
    return fallback or "jsonl"


def _kind_of_record(record: Mapping[str, Any]) -> str | None:
    if argilla.is_record(record) and not ("text" in record and "entities" in record):
        return "argilla"
    if doccano.has_spans(record) and "tokens" not in record:
        return "doccano"
    if label_studio.is_task(record):
        return "label-studio"
    if "text" in record and (record.get("entities") or record.get("clusters") or _has_records(record)):
        return "jsonl"
    if "text" in record and prodigy.is_task(record) and "entities" not in record:
        return "prodigy"
    if "tokenized_text" in record:
        return "gliner"
    if huggingface.has_tags(record):
        return "huggingface"
    if "text" not in record and "sentences" in record:
        return "dygie"
    return "spert" if "text" not in record and {"tokens", "entities"} <= record.keys() else None


def _has_records(record: Mapping[str, Any]) -> bool:
    return isinstance(record.get("records"), list)


def _hinted_kind(record: Mapping[str, Any]) -> str | None:
    if "annotation_id" in record and "annotator" in record:
        return "label-studio"
    if record.get("spans") == [] and "entities" not in record:
        return "prodigy"
    if "Comments" in record and [] in (record.get("label"), record.get("entities")):
        return "doccano"
    return "jsonl" if [] in (record.get("label"), record.get("labels"), record.get("entities")) else None
