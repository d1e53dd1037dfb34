"""The table of facts from the reviews, which tells what was checked from what was guessed."""

from collections.abc import Sequence
from pathlib import Path

from spanlore.core.document import Document
from spanlore.core.errors import Notices
from spanlore.tasks.facts import merged_tables


def write_reviewed_facts(shown: Sequence[Document], min_score: float, target: Path) -> int:
    """Returns how many guesses were left out for their scores."""
    likely, notices = [document.at_least(min_score) for document in shown], Notices()
    if left_out := _annotations_in(shown) - _annotations_in(likely):
        notices.add(
            "unlikely", f"Unchecked guesses that score under {min_score:g} are left out: {left_out:,}."
        )
    with merged_tables([likely], None, target, False, notices, checked=True):
        return left_out


def _annotations_in(documents: Sequence[Document]) -> int:
    fields = sum(1 + len(record.fields) for document in documents for record in document.records or ())
    return fields + sum(
        len(document.entities or ()) + len(document.relations or ()) for document in documents
    )
