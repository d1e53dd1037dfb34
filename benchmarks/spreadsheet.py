"""Gold records as their user would have them: documents without labels, and a table without offsets."""

import csv
import random
import re
from collections import Counter

import spanlore

_SPACE_IN_WORD = re.compile(r" (?=[,.;:%)\]'])|(?<=[(\['])\s| (?=[-/] )|(?<= [-/]) |(?<=\d \.) (?=\d)")
_SPACE_BEFORE_UNIT = re.compile(r"(?<=\d) (?=(?:m?g|m[lL]|h)\b)")


def write_spreadsheet(gold, documents_path, table_path, seed=0):
    """Writes the texts, and a CSV with a row a record. It has no column for the trigger."""
    rng = random.Random(seed)
    roles = list(
        dict.fromkeys(
            field.role for document in gold for record in document.records for field in record.fields
        )
    )
    marks = [
        mark
        for mark in ("negated", "uncertain")
        if any(mark in r.attributes for d in gold for r in d.records)
    ]
    spanlore.write([document.unannotated() for document in gold], documents_path, overwrite=True)
    with open(table_path, "w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["report", "event type", *roles, *marks])
        for document in gold:
            for record in document.records:
                cells = [
                    "; ".join(typed(f.text, rng) for f in record.fields if f.role == role) for role in roles
                ]
                said = ["yes" if record.attributes.get(mark) else "no" for mark in marks]
                table.writerow([document.id, record.label, *cells, *said])


def typed(text, rng):
    """Without the spaces between tokens, and now and then in another case, or with "5mg" for "5 mg"."""
    text = _SPACE_IN_WORD.sub("", text)
    text = _SPACE_BEFORE_UNIT.sub("", text) if rng.random() < 0.5 else text
    return rng.choices([text, text.lower(), text[:1].upper() + text[1:], f"{text} "], [5, 2, 2, 1])[0]


def placement(gold, placed):
    """How many of the gold fields were placed at all, and where the gold has them."""

    def fields(documents):
        return Counter(
            (d.id, r.label, field) for d in documents for r in d.records or () for field in r.fields
        )

    wanted, found = fields(gold), fields(placed)
    return {"gold": wanted.total(), "placed": found.total(), "as_in_gold": (wanted & found).total()}
