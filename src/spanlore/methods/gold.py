"""Gold annotations as ranges of a model's words."""

from collections.abc import Iterable

from spanlore.core.document import Document, Span
from spanlore.core.errors import Notices
from spanlore.text.layout import Layout


def labels_in(layouts: Iterable[Layout]) -> list[str]:
    return sorted({entity.label for layout in layouts for entity in layout.document.entities or ()})


def unannotated_classes(document: Document, labels: Iterable[str]) -> list[bool]:
    """For "none" and then each label, whether the document's "none" may stand for it."""
    annotated = None if document.annotated_labels is None else set(document.annotated_labels)
    return [False, *(annotated is not None and label not in annotated for label in labels)]


def gold_entities(layout: Layout, notices: Notices) -> dict[Span, str]:
    """The label of each word range that can be learnt; the rest go to `notices`."""
    document = layout.document
    labels: dict[Span, str] = {}
    for entity in sorted(document.entities or (), key=lambda entity: (entity.span, entity.label)):
        words = layout.words_of(entity.span)
        where = f"{document.place}: {entity.text[:40]!r}"
        if words.start >= words.end:
            notices.add("invisible", "Entities not learnt because they hold no visible character", where)
        elif layout.wall_after(words.start) < words.end:
            notices.add(
                "crosses", "Entities not learnt because they cross a sentence end or blank line", where
            )
        elif words in labels:
            notices.add("second-label", "Entities not learnt because their words have another label", where)
        else:
            labels[words] = entity.label
            if layout.characters(words) != entity.span:
                notices.add("misaligned", "Entities that end inside a word, learnt as whole words", where)
    return labels
