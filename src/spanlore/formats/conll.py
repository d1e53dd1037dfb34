"""CoNLL columns: a token and its tag a line, and a blank line after each sentence."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from pathlib import Path
from typing import TextIO

from spanlore.core.document import Document, Entity
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.files import numbered_lines
from spanlore.formats.columns import DOCUMENT_MARK, TAG_HEADINGS, Columns
from spanlore.formats.request import Request
from spanlore.formats.tokens import Tokens, TokenText, note_lost_scores
from spanlore.text.tags import OUTSIDE, Tag, ranges_from_tags, tags_from_ranges

SAMPLE_LINES = 2000
_MARK_ROW = f"{DOCUMENT_MARK}\tO\n"


@dataclass
class _Sentence:
    line: int
    marks_before: int
    tokens: list[str] = field(default_factory=list)
    tags: list[Tag] = field(default_factory=list)


def resembles(lines: Sequence[str]) -> bool:
    columns = Columns.detect(lines)
    if columns is None:
        return False
    rows = [fields for line in lines if (fields := columns.split(line)) and not line.startswith("#")]
    tags = [tag for fields in rows if (tag := columns.tag_of(fields))]
    # Two lines of prose may end in "O" or "e-mail"; most of a tagged file's lines end in a tag.
    typical = (OUTSIDE in tags or columns.count == 2) and (columns.prefixed or len(rows) > 4)
    return typical and len(rows) > 1 and len(tags) > len(rows) / 2 and columns.fit > 0.4


def read(path: Path, request: Request) -> Iterator[Document]:
    sample = list(islice(numbered_lines(path), SAMPLE_LINES))
    columns = Columns.detect([line for _, line in sample])
    if columns is None:
        for number, line in sample:
            if line.strip() and not line.startswith(("#", DOCUMENT_MARK)):
                raise _malformed(line, "a token and a tag such as B-person or O", path, number)
        return
    sentences = _sentences(path, columns, request.notices)
    if _marks_documents(path):
        for _, group in groupby(sentences, key=lambda sentence: sentence.marks_before):
            yield _document(list(group), path)
    else:
        yield from (_document([sentence], path) for sentence in sentences)


def write(documents: Iterable[Document], out: TextIO, notices: Notices) -> None:
    """Marks are written only if some document has several sentences, which is known only at the end."""
    count, needs_marks = 0, False
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace", newline="\n") as spool:
        for document in documents:
            sentences = _rows(document, notices)
            if sentences:
                spool.write(f"{_MARK_ROW}\n" + "".join(sentences))
                count += 1
                needs_marks |= len(sentences) > 1
        spool.seek(0)
        for line in spool:
            if line == _MARK_ROW and not needs_marks:
                next(spool)
            else:
                out.write(line)
    if needs_marks and count == 1:
        out.write(_MARK_ROW)


def _marks_documents(path: Path) -> bool:
    """One mark at the top is a habit of some exports, and does not make the file one document."""
    rows = (line for _, line in numbered_lines(path) if line.strip() and not line.startswith("#"))
    return any(DOCUMENT_MARK in line for line in islice(rows, 1, None))


def _sentences(path: Path, columns: Columns, notices: Notices) -> Iterator[_Sentence]:
    sentence = None
    marks, at_top = 0, True
    for number, line in numbered_lines(path):
        fields = columns.split(line.lstrip("\ufeff"))
        tag = columns.tag_of(fields)
        if not line.strip() or not fields or DOCUMENT_MARK in fields:
            if sentence:
                yield sentence
            sentence = None
            marks += DOCUMENT_MARK in fields
        elif at_top and len(fields) == columns.count and fields[columns.tag].lower() in TAG_HEADINGS:
            notices.add("header", "Header rows skipped", f"{path}, line {number}")
        elif line.startswith("#") and (tag is None or _is_bare_comment(fields, tag, columns)):
            continue
        elif tag is None:
            expected = (
                f"{columns.count} columns, with a tag such as B-person or O in column {columns.tag + 1}"
            )
            raise _malformed(line, expected, path, number)
        else:
            at_top = False
            sentence = sentence or _Sentence(number, marks)
            _append(sentence, fields[columns.token], tag, notices, f"{path}, line {number}")
    if sentence:
        yield sentence


def _is_bare_comment(fields: list[str], tag: Tag, columns: Columns) -> bool:
    """Under bare IO any word is a tag, so "# note" would read as a token with the label "note"."""
    return not columns.prefixed and fields[0] == "#" and tag != OUTSIDE and columns.separator != "\t"


def _append(sentence: _Sentence, token: str, tag: Tag, notices: Notices, where: str) -> None:
    if token.strip():
        sentence.tokens.append(token)
        sentence.tags.append(tag)
    elif tag[0] in "OIM":
        notices.add("blank-token", "Rows with a blank token left out", where)
    else:
        raise SpanloreError("an entity begins or ends on a blank token. Move its tag to a word.", where)


def _malformed(line: str, expected: str, path: Path, number: int) -> SpanloreError:
    return SpanloreError(
        f"found {line[:80]!r}, expected {expected}. Mend the row, or begin it with # if it is a comment.",
        f"{path}, line {number}",
    )


def _document(sentences: list[_Sentence], path: Path) -> Document:
    text = TokenText([sentence.tokens for sentence in sentences], f"{path}, line {sentences[0].line}")
    entities, first = [], 0
    for sentence in sentences:
        for (start, end), label in ranges_from_tags(sentence.tags):
            entities.append(Entity(*text.span(first + start, first + end), label))
        first += len(sentence.tokens)
    return text.document(entities=entities)


def _rows(document: Document, notices: Notices) -> list[str]:
    """The text of each sentence."""
    return [
        "".join(f"{token}\t{tag}\n" for token, tag in own) + "\n"
        for own in tagged_sentences(document, notices)
    ]


def tagged_sentences(document: Document, notices: Notices) -> list[list[tuple[str, str]]]:
    """Tokens with their IOB2 tags."""
    note_lost_scores(document, notices)
    if document.id is not None or document.extra:
        notices.add("keys-lost", "Documents written without their id or other keys", document.place)
    if document.relations or document.clusters:
        notices.add("layers-lost", "Documents written without their relations and clusters", document.place)
    entities = document.entities or ()
    tokens = Tokens.of(document, [entity.span for entity in entities])
    if not tokens.texts:
        notices.add(
            "blank-lost", "Blank documents left out, since the format cannot hold them", document.place
        )
    elif document.entities is None:
        notices.add("unannotated-written", "Unannotated documents written with every tag O", document.place)
    ranges = [(tokens.range_of(entity.span), " ".join(entity.label.split())) for entity in entities]
    tags, left_out = tags_from_ranges(ranges, len(tokens.texts))
    for _ in left_out:
        notices.add("overlap-lost", "Entities left out because a longer one overlaps them", document.place)
    rows = [
        (text, f"{prefix}-{label}" if label else "O")
        for text, (prefix, label) in zip(tokens.texts, tags, strict=True)
    ]
    return [rows[start:end] for start, end in tokens.sentence_ranges]
