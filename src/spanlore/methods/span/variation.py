"""How an example changes from step to step, so that a model leans on no one cue."""

import random
from dataclasses import replace

import torch

from spanlore.methods.span.examples import Example
from spanlore.methods.span.segments import Segment
from spanlore.methods.span.settings import SpanSettings
from spanlore.text.respelling import invented
from spanlore.text.windows import Window, Windower


def varied(example: Example, windower: Windower, settings: SpanSettings) -> Example:
    """It may lose its letter case, or have its names invented. Its term lists have gaps."""
    invents = example.respelt_share
    if not (example.listed or settings.caseless_share or invents):
        return example
    rng = random.Random(int(torch.randint(2**31, ())))
    draw = rng.random()  # first, so that it is the same with and without term lists
    if example.listed:
        hidden = settings.hidden_terms
        kept = 1 - rng.uniform(max(0, 2 * hidden - 1), min(1, 2 * hidden))
        example = replace(example, listed=example.listed.thinned(example.segment.seen, kept, rng))

    def respelt(window: Window) -> Window:
        words = window.layout.spelled(window.seen)
        if draw < settings.caseless_share:
            return windower.respelt(window, [word.lower() for word in words])
        return windower.respelt(window, [invented(word, windower.tokenizer.of_word, draw) for word in words])

    if draw >= settings.caseless_share + invents:
        return example
    return replace(example, segment=Segment(list(map(respelt, example.segment.windows))))
