"""The prompts of a training step. Statements are right, wrong or missing, so a model learns when to believe one."""

import random
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import torch

from spanlore.core.document import Span
from spanlore.methods.span.examples import Example
from spanlore.methods.span.prompts import Prompts
from spanlore.methods.span.statements import Said
from spanlore.text.windows import Block, Window

_ASKED = 0.5  # of the gold names
_MISSING, _WRONG = 0.15, 0.1  # of their statements


class Asked(NamedTuple):
    prompt: Block
    label: int


def drawn_prompts(
    prompts: Prompts, example: Example, window: Window, others: Sequence[Example]
) -> list[Asked]:
    """A wrong statement is one about a name of the `others`."""
    rng = random.Random(int(torch.randint(2**31, ())))
    wrong = [said for other in others for said in other.statements.values()]
    statements = {}
    for name in _names(example, window):
        asked, draw = rng.random() < _ASKED, rng.random()
        if asked and wrong and draw < _WRONG:
            statements[name] = rng.choice(wrong)
        elif asked:
            statements[name] = () if draw < _WRONG + _MISSING else example.statements.get(name, ())
    return list(_asked(prompts, example, window, statements))


def all_prompts(prompts: Prompts, example: Example, window: Window) -> list[Asked]:
    """For a frozen encoder, which reads each input once."""
    return list(_asked(prompts, example, window, dict.fromkeys(_names(example, window), ())))


def _names(example: Example, window: Window) -> list[Span]:
    return [] if example.is_draft else [s for s in example.entities or () if s.start in range(*window.core)]


def _asked(
    prompts: Prompts, example: Example, window: Window, statements: Mapping[Span, Sequence[Said]]
) -> Iterator[Asked]:
    for name, said in statements.items():
        if prompt := prompts.about(window, name, said):
            yield Asked(prompt, (example.entities or {})[name] - 1)
