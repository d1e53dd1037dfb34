"""Giving a name its label wherever it stands."""

import json
import re
import sqlite3
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby
from typing import NamedTuple

import regex

from spanlore.apps.server.reviews import documents
from spanlore.apps.server.reviews.edits import Change
from spanlore.core.document import Span
from spanlore.formats.labelled.reviews.sentences import Content, Item, span_of
from spanlore.formats.labelled.reviews.tables import EDITED, GIVEN, UNPREDICTED, rows
from spanlore.text.names import name_key, name_parts, same_name
from spanlore.text.words import split_words

MOST_SENTENCES = 100  # that are shown at once
_LONGEST_AMBIGUOUS, _CONTEXT = 4, 60  # characters
_SIGN_BEFORE, _SIGN_AFTER = re.compile(r"(?<!\w)[+−-]\d"), re.compile(r"[+−-](?![\w-])")
_CAPITAL_BEFORE, _CAPITAL_AFTER = regex.compile(r"\S\s+\p{Lu}\w+[ -]$"), regex.compile(r"[ -]\p{Lu}\w")
_SEPARATORS = frozenset(",;:()[]")


class Place(NamedTuple):
    sentence: int
    version: str
    start: int
    end: int


class Preview(NamedTuple):
    """`last` is the sentence to go on from, if there may be more.

    Checked sentences that are `disagreeing` stay as they were checked.
    """

    places: list[Item]
    disagreeing: int
    last: int | None


def preview(db: sqlite3.Connection, name: str, entity: Item, after: int, until: int | None = None) -> Preview:
    """The places that would get `entity`'s label and links, in the sentences between two ids."""
    word = max(re.findall(r"\w+", name_key(name)), key=len, default="")
    query = """SELECT s.*, name FROM sentences AS s JOIN documents AS d ON d.id = document
        WHERE s.id > ? AND s.id <= coalesce(?, s.id) AND instr(replace(folded, '.', ''), ?) ORDER BY s.id"""
    document_of, places, sentences, disagreeing = lru_cache(1)(partial(documents.unannotated, db)), [], 0, 0
    for row in rows(db, query, after, until, word):
        content, text, checked = (
            json.loads(row["content"]),
            document_of(row["document"]).text,
            row["state"] == "checked",
        )
        found = _occurrences(name, text, span_of(row))
        spans = [span for span in found if _with_entity(content, span._asdict() | entity, checked) != content]
        if checked or not spans:
            disagreeing += bool(spans)
            continue
        places += [_described(row, text, span, name, content) for span in spans]
        if (sentences := sentences + 1) == MOST_SENTENCES:
            return Preview(places, disagreeing, row["id"])
    return Preview(places, disagreeing, until)


def changes_at(db: sqlite3.Connection, places: Sequence[Place], entity: Item) -> list[Change]:
    """Of the sentences that nobody has changed since they were previewed."""
    changes = []
    for (sentence, version), group in groupby(sorted(places), lambda place: place[:2]):
        query = "SELECT * FROM sentences WHERE id = ? AND version = ? AND state != 'checked'"
        for row in rows(db, query, sentence, version):
            content, scope = json.loads(row["content"]), json.loads(row["scope"])
            for place in group:
                content = _with_entity(content, {"start": place.start, "end": place.end} | entity, False)
            source = row["source"] if row["source"] in (EDITED, GIVEN) else UNPREDICTED
            changes.append(Change(sentence, version, row["state"], scope, content, source))
    return changes


def _described(row: Item, text: str, span: Span, name: str, content: Content) -> Item:
    """With the text around it, what it replaces, and any reason to doubt it."""
    before, phrase, after = text[row["start"] : span.start], text[slice(*span)], text[span.end : row["end"]]
    doubt = None
    if _capitals(phrase) != _capitals(name) and (before.strip() or _capitals(phrase[1:]) != _capitals(name)):
        doubt = "other letter case"
    elif not name.islower() and (_CAPITAL_BEFORE.search(before[-_CONTEXT:]) or _CAPITAL_AFTER.match(after)):
        doubt = "may be part of a longer name"
    return {
        "place": Place(row["id"], row["version"], *span),
        "document": row["name"] or f"Text {row['document']}",
        "parts": (before[-_CONTEXT:], phrase, after[:_CONTEXT]),
        "replaces": [entity["label"] for entity in content["entities"] if span_of(entity).overlaps(span)],
        "doubt": doubt,
    }


def _capitals(text: str) -> int:
    return sum(map(str.isupper, text))


def _occurrences(name: str, text: str, sentence: Span) -> Iterator[Span]:
    """From each word, the longest run of words that is the same name."""
    words, size = list(split_words(text, *sentence)), len(name_parts(name))
    for at, first in enumerate(words):
        longest = None
        for last in words[at : at + 2 * len(name)]:
            phrase = text[first.start : last.end]
            if len(name_parts(phrase)) > size + 1:
                break
            if same_name(phrase, name) and _is_used_as(phrase, name):
                longest = Span(first.start, last.end)
        if longest and not _has_sign(text, longest):
            yield longest


def _has_sign(text: str, span: Span) -> bool:
    """HER2 is not in "HER2-", nor 20 in "-20"."""
    return bool(
        _SIGN_AFTER.match(text, span.end) or (span.start and _SIGN_BEFORE.match(text, span.start - 1))
    )


def _is_used_as(phrase: str, name: str) -> bool:
    """Not the verb "may" for May, the list "Paris, Hilton" for Paris Hilton, or the punctuation around a name."""
    is_common_word = phrase.islower() and not name.islower() and len(name) <= _LONGEST_AMBIGUOUS
    has_bare_edges = all(phrase[edge] == name[edge] or name_parts(phrase[edge]) for edge in (0, -1))
    return has_bare_edges and not is_common_word and _SEPARATORS.intersection(phrase) <= set(name)


def _with_entity(content: Content, new: Item, checked: bool) -> Content:
    """It replaces predictions that lie inside it, and gives way to a longer name and to a person's decision."""
    span = span_of(new)
    rivals = [entity for entity in content["entities"] if span_of(entity).overlaps(span)]
    if any(
        not span.contains(span_of(entity)) or ("score" not in entity and not checked) for entity in rivals
    ):
        return content
    twin = next(
        (entity for entity in rivals if span_of(entity) == span and entity["label"] == new["label"]), {}
    )
    if checked and twin:
        return content
    settled = ("score", "candidates") if "links" in new else ("score",)
    kept = {key: value for key, value in twin.items() if key not in settled}
    entities = [*(entity for entity in content["entities"] if entity not in rivals), kept | new]
    return {**content, "entities": sorted(entities, key=span_of)}
