"""A file that is uploaded again. Its documents take the places of their earlier forms, and keep the work on them."""

import json
import sqlite3
from collections.abc import Callable, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple, cast

from spanlore.apps.server.reviews import documents
from spanlore.core.document import Document, Span
from spanlore.core.errors import Notices
from spanlore.formats.labelled.reviews.adding import add_document, is_worked_on, key_of
from spanlore.formats.labelled.reviews.sentences import Content, Item, scorable, span_of
from spanlore.formats.labelled.reviews.tables import rows

# By which a corrected document is known, the surest first.
_SIGNS: tuple[Callable[[Document], str | None], ...] = (
    lambda document: document.text,
    lambda document: None if document.id is None else str(document.id),
    lambda document: document.text[:40],
    lambda document: document.text[-40:],
)


class Revision(NamedTuple):
    """Counts of documents, and of the checked sentences that are so no longer."""

    added: int
    changed: int
    removed: int
    checks_lost: int


def add_file(
    db: sqlite3.Connection, file: str, split: Sequence[tuple[Document, Sequence[Span]]], notices: Notices
) -> Revision:
    before = documents.counts(db)
    by_key = {key_of(document): document for document, _ in split}
    query = "SELECT 1 FROM documents WHERE key = ?"
    new = {key: document for key, document in by_key.items() if not db.execute(query, (key,)).fetchone()}
    earlier = dict(db.execute("SELECT key, id FROM documents WHERE file = ?", (file,)))
    if not new and earlier.keys().isdisjoint(by_key):  # it is all here, under another name
        earlier = {}
    stale = {
        number: documents.unannotated(db, number) for key, number in earlier.items() if key not in by_key
    }
    numbers = _paired(new, stale)
    old = {number: _sentences(db, number) for number in numbers.values()}
    documents.remove(db, list(stale))
    # Those that keep their numbers come first, before the numbers are given to others.
    for document, spans in sorted(split, key=lambda pair: key_of(pair[0]) not in numbers):
        number = numbers.pop(key_of(document), None)
        add_document(db, document, spans, notices, file, number)
        if number is not None:
            _carry_over(db, old[number], stale[number].text, _sentences(db, number), document.text)
    lost = before["checked"] - documents.counts(db)["checked"]
    return Revision(len(new) - len(old), len(old), len(stale) - len(old), lost)


def _paired(new: dict[str, Document], stale: dict[int, Document]) -> dict[str, int]:
    numbers: dict[str, int] = {}
    for sign in _SIGNS:
        taken = set(numbers.values())
        free = {sign(document): number for number, document in stale.items() if number not in taken}
        free.pop(None, None)
        for key, document in new.items():
            if key not in numbers and sign(document) in free:
                numbers[key] = free.pop(sign(document))
    return numbers


def _sentences(db: sqlite3.Connection, number: int) -> list[Item]:
    return rows(db, "SELECT * FROM sentences WHERE document = ? ORDER BY position", number)


def _carry_over(
    db: sqlite3.Connection, old: list[Item], old_text: str, new: list[Item], new_text: str
) -> None:
    """To the sentences whose text is unchanged. One that loses a relation or a field in a changed one is open again."""
    texts = (
        [text[slice(*span_of(row))] for row in side] for side, text in ((old, old_text), (new, new_text))
    )
    blocks = SequenceMatcher(None, next(texts), next(texts)).get_matching_blocks()
    pairs = [(old[a + step], new[b + step]) for a, b, size in blocks for step in range(size)]

    def moved(item: Item, among: list[tuple[Item, Item]]) -> Item | None:
        shifts = (now["start"] - was["start"] for was, now in among if span_of(was).contains(span_of(item)))
        return None if (by := next(shifts, None)) is None else item | span_of(item).shifted(by)._asdict()

    for was, now in pairs:
        if not is_worked_on(was):
            continue
        content, here = json.loads(was["content"]), [(was, now)]
        ends = [
            r | {"head": moved(r["head"], here), "tail": moved(r["tail"], pairs)}
            for r in content["relations"]
        ]
        carried = {
            layer: [moved(item, here) for item in content[layer]] for layer in ("entities", "mentions")
        }
        carried["relations"] = [relation for relation in ends if relation["tail"]]
        carried["records"] = [
            r
            | {
                "anchor": moved(r["anchor"], here),
                "fields": [field for f in r["fields"] if (field := moved(f, pairs))],
            }
            for r in content["records"]
        ]
        state = was["state"] if len(scorable(cast(Content, carried))) == len(scorable(content)) else "open"
        db.execute(
            """UPDATE sentences SET state = :state, source = :source, reviewer = :reviewer, scope = :scope,
                content = :content WHERE id = :id""",
            was | {"id": now["id"], "state": state, "content": json.dumps(carried)},
        )
