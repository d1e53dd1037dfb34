"""Adding documents and labels to a file of reviews."""

import hashlib
import json
import math
import secrets
import sqlite3
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import mean

from spanlore.core.document import Document, Span
from spanlore.core.errors import Notices
from spanlore.formats.jsonl import to_record
from spanlore.formats.labelled.reviews.renames import Renames
from spanlore.formats.labelled.reviews.sentences import (
    Content,
    Item,
    Scope,
    no_content,
    scorable,
    shared_out,
    span_of,
)
from spanlore.formats.labelled.reviews.tables import EDITED, GIVEN, ROLES_OF, UNPREDICTED, rows
from spanlore.text.names import folded, short_hash
from spanlore.text.words import without_surrogates

COREFERENCE = "coreference"  # it counts as a label, of the kind "mentions"
_OPENING = 160  # characters


def key_of(document: Document) -> str:
    identity = json.dumps([document.id, document.text, document.extra], sort_keys=True, default=str)
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


def add_document(
    db: sqlite3.Connection,
    document: Document,
    sentences: Sequence[Span],
    notices: Notices,
    file: str = "",
    number: int | None = None,
) -> int:
    """Its number. One that is here already, with the same id, text and columns, keeps all work on it."""
    key = key_of(document)
    name = without_surrogates(document.origin if document.id is None else str(document.id))
    add_labels(db, "entities", document.annotated_labels or ())
    query = "UPDATE documents SET file = iif(file = '', ?, file) WHERE key = ? RETURNING id, given"
    if known := db.execute(query, (file, key)).fetchone():
        notices.add("known", "Documents that were here already", name or document.place)
    else:
        opening = without_surrogates(" ".join(document.text[:_OPENING].split()))
        stored = json.dumps(to_record(document.unannotated()), default=str)
        known = db.execute(
            "INSERT INTO documents VALUES (?, ?, ?, ?, ?, 0, ?, ?) RETURNING id, given",
            (number, key, name, opening, len(sentences), stored, file),
        ).fetchone()
        _add_sentences(db, known[0], document, sentences)
    for record in document.records or ():
        add_forms(db, {record.label: record.annotated_roles or ()})
    if document.layers():
        _add_annotations(db, known[0], known[1], document, notices)
    return int(known[0])


def add_labels(db: sqlite3.Connection, kind: str, names: Iterable[str], given: bool = False) -> None:
    """Those that are new join the list, and an old name does not. A retired one returns if a person has `given` it."""
    db.executemany(
        """INSERT INTO labels (kind, name)
            SELECT ?1, ?2 WHERE NOT EXISTS (SELECT 1 FROM renames WHERE kind = ?1 AND old = ?2)
            ON CONFLICT (kind, name) DO UPDATE SET retired = 0 WHERE retired AND ?3""",
        ((kind, name, given) for name in names),
    )


def add_forms(db: sqlite3.Connection, forms: Mapping[str, Iterable[str]]) -> None:
    renames = Renames(db)
    for label, roles in forms.items():
        add_labels(db, "records", [label])
        add_labels(db, ROLES_OF + renames.name("records", label), roles)


def add_labels_in(db: sqlite3.Connection, contents: Iterable[Content]) -> None:
    uses = (use for content in contents for use in labelled(content))
    for kind, name, given in dict.fromkeys((kind, name, is_decided(kind, item)) for kind, name, item in uses):
        add_labels(db, kind, [name], given)


def labelled(content: Content) -> Iterator[tuple[str, str, Item]]:
    """Each item, after the kind and the name of its label."""
    for kind in ("entities", "relations", "records"):
        yield from ((kind, item["label"], item) for item in content[kind])
    for record in content["records"]:
        yield from ((ROLES_OF + record["label"], field["role"], field) for field in record["fields"])
    yield from (("mentions", COREFERENCE, mention) for mention in content["mentions"])


def is_decided(kind: str, item: Item) -> bool:
    """Whether a person or a file gave it. A mention has no score to tell by."""
    return kind != "mentions" and "score" not in item


def uncertainty(content: Content) -> float:
    """How much checking a sentence would settle. A sure prediction may still be wrong, so it counts a little."""
    scores = [item["score"] for item in scorable(content) if "score" in item]
    return math.sqrt(len(scores)) * (1.05 - mean(scores)) if scores else 0.0


def searchable(text: str) -> str:
    """Without case or accents, as it is kept for searching."""
    return folded(unicodedata.normalize("NFKC", " ".join(without_surrogates(text).casefold().split())))


def _add_sentences(
    db: sqlite3.Connection, number: int, document: Document, sentences: Sequence[Span]
) -> None:
    layers = document.layers()
    scope = Scope(
        labels=document.annotated_labels,
        relations="relations" in layers,
        clusters="clusters" in layers,
        records={},
    )
    alike = (
        secrets.token_hex(6),  # a removed sentence's id may be given again, but never with its version
        UNPREDICTED,
        json.dumps(Renames(db).scope(scope)),
        json.dumps(no_content()),
    )
    db.executemany(
        "INSERT INTO sentences VALUES (NULL, ?, ?, ?, ?, 'open', ?, ?, '', 0, ?, ?, ?)",
        (
            (number, position, start, end, *alike, searchable(document.text[start:end]))
            for position, (start, end) in enumerate(sentences)
        ),
    )


def _add_annotations(
    db: sqlite3.Connection, number: int, given: int, document: Document, notices: Notices
) -> None:
    """If they are not those that were `given` before, they go to the sentences that nobody has worked on."""
    sentences = rows(db, "SELECT * FROM sentences WHERE document = ? ORDER BY position", number)
    contents = shared_out(document, list(map(span_of, sentences)))
    hashed = [{key: items for key, items in c.items() if items or key != "records"} for c in contents]
    if (
        digest := short_hash(json.dumps(hashed, sort_keys=True))
    ) == given:  # as every release has hashed them
        return
    kept = sum(len(content["entities"]) + len(content["records"]) for content in contents)
    if kept < len(document.entities or ()) + len(document.records or ()):
        message = "Documents with an entity or an anchor across a sentence's end, which is left out"
        notices.add("crossing", message, document.place)
    if given:
        notices.add("corrected", "Documents whose annotations were brought up to date", document.place)
    contents = list(map(Renames(db).content, contents))
    add_labels_in(db, contents)
    db.execute("UPDATE documents SET given = ? WHERE id = ?", (digest, number))
    for sentence, content in zip(sentences, contents, strict=True):
        if not is_worked_on(sentence):
            db.execute(
                "UPDATE sentences SET content = ?, doubt = ?, source = ? WHERE id = ?",
                (json.dumps(content), uncertainty(content), GIVEN, sentence["id"]),
            )
        elif content != json.loads(sentence["content"]):
            notices.add(
                "worked-on", "Sentences that keep a reviewer's work, and not the file's", document.place
            )


def is_worked_on(sentence: Item) -> bool:
    return bool(sentence["source"] == EDITED or sentence["reviewer"])
