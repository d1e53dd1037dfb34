"""Made-up predictions for `facts`: `python -m benchmarks.facts_cost MENTIONS OUT`"""

import random
import sys

import spanlore
from spanlore import Document, Entity, Relation

A_DOCUMENT = 10  # mentions


def document(number, things, rng):
    """Names recur by a long-tailed law, and most pairs of them are met once."""
    text, entities = "", []
    for label, ending in [("drug", " causes "), ("effect", ". ")] * (A_DOCUMENT // 2):
        name = f"{label.title()}{int(things ** rng.random())}"
        entities.append(Entity(len(text), len(text) + len(name), label, score=0.9))
        text += name + ending
    pairs = zip(entities[::2], entities[1::2], strict=True)
    return Document(
        text, number, entities, [Relation(head.span, tail.span, "causes", 0.8) for head, tail in pairs]
    )


if __name__ == "__main__":
    mentions, rng = int(sys.argv[1]), random.Random(0)
    spanlore.write(
        (document(n, mentions / 5, rng) for n in range(mentions // A_DOCUMENT)), sys.argv[2], overwrite=True
    )
