"""Between tags and labelled ranges, for the CoNLL format and the tagger."""

from collections.abc import Iterable, Sequence

from spanlore.core.document import Span

Tag = tuple[str, str]  # a prefix letter and a label
OUTSIDE: Tag = ("O", "")


def ranges_from_tags(tags: Sequence[Tag]) -> list[tuple[Span, str]]:
    """Read IOB1, IOB2, BIOES, BILOU, BMES or IO. As in conlleval, a stray inside tag opens an entity."""
    ranges: list[tuple[Span, str]] = []
    open_label = None
    for index, (prefix, label) in enumerate(tags):
        if prefix in "IMEL" and label == open_label:
            ranges[-1] = (Span(ranges[-1][0].start, index + 1), label)
        elif prefix != "O":
            ranges.append((Span(index, index + 1), label))
        open_label = label if prefix in "BIM" else None
    return ranges


def tags_from_ranges(
    ranges: Iterable[tuple[Span, str]], length: int
) -> tuple[list[Tag], list[tuple[Span, str]]]:
    """IOB2 tags, and the ranges that they cannot hold because a longer one overlaps them."""
    tags = [OUTSIDE] * length
    left_out = []
    for span, label in sorted(ranges, key=lambda item: (item[0].start - item[0].end, item)):
        if any(tag != OUTSIDE for tag in tags[span.start : span.end]):
            left_out.append((span, label))
        else:
            tags[span.start : span.end] = [("B", label)] + [("I", label)] * (span.end - span.start - 1)
    return tags, left_out
