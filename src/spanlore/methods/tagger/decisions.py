"""From the two passes' probabilities to entities."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from spanlore.core.document import Span
from spanlore.text.layout import Layout
from spanlore.text.tags import OUTSIDE, Tag, ranges_from_tags


class Choice(NamedTuple):
    """A word's likeliest tag."""

    tag: Tag
    probability: float


class Guess(NamedTuple):
    words: Span
    label: str
    confidence: float


def guesses(choices: Sequence[Choice], first_word: int, walls: Collection[int]) -> list[Guess]:
    """Runs of tagged words. Confidence is their least probability, or 0 if they disagree on the label."""
    untyped = [
        ("B" if prefix == "I" and first_word + at in walls else prefix, "")
        for at, ((prefix, _), _) in enumerate(choices)
    ]
    found = []
    for (start, end), _ in ranges_from_tags(untyped):
        labels = [choice.tag[1] for choice in choices[start:end]]
        confidence = (
            min(choice.probability for choice in choices[start:end]) if len(set(labels)) == 1 else 0.0
        )
        found.append(Guess(Span(first_word + start, first_word + end), labels[0], confidence))
    return found


def entities(layout: Layout, choices: Sequence[Choice]) -> Iterator[Guess]:
    """The entities of a whole document. A word that its source gave takes the tag of its first part."""
    choices = list(choices)
    for given in layout.document.words or ():
        first, end = layout.words_of(given)
        for part in range(first + 1, end):
            tag, probability = choices[first]
            choices[part] = Choice(tag if tag == OUTSIDE else ("I", tag[1]), probability)
    for first, last in pairwise(layout.walls):
        for (start, end), label in ranges_from_tags([choice.tag for choice in choices[first:last]]):
            words = Span(first + start, first + end)
            yield Guess(words, label, min(choices[word].probability for word in range(*words)))
