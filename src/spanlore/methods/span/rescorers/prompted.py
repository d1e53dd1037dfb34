"""An unsure name gets a prompt, with what the knowledge base says of it. The answer has a say in its label."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spanlore.backends.network import Vectors, softmax
from spanlore.methods.span.decoding import Findings, Scored
from spanlore.methods.span.prompts import Prompts, mask_rows
from spanlore.methods.span.rescorers.labels import NAMES_REMEMBERED, relabel, unsure_names
from spanlore.methods.span.rescorers.protocol import Context, Rescorer
from spanlore.methods.span.statements import Said, Statements
from spanlore.text.windows import Block

_UNSURE_BELOW = 0.9  # with nothing to read, an answer seldom turns a surer label
_SAY, _SAY_AFTER_READING = 0.5, 0.75
_PLAUSIBLE = 0.005  # statements that lead to a label less likely than this are mostly about a namesake
_LEEWAY = 3.0  # how far the best label that nobody asked for must lead, to take a name away


class _Question(NamedTuple):
    row: int
    prompt: Block
    reads: bool = False


def prompted(context: Context) -> Rescorer | None:
    return Prompted(context, context.prompts) if context.prompts else None


class Prompted:
    """It remembers names, and so holds for one state of the knowledge base."""

    def __init__(self, context: Context, prompts: Prompts) -> None:
        self._network, _, self._settings, self._inventory, knowledge, _ = context
        self._prompts = prompts
        self._said = knowledge and lru_cache(NAMES_REMEMBERED)(
            Statements(knowledge, self._network.tokenizer, self._settings.labels).about
        )

    def __call__(self, batch: Sequence[Findings]) -> None:
        asked = [
            (scored, scored.reading, questions)
            for findings in batch
            for scored in findings.scored
            if scored.reading and (questions := list(self._questions(findings, scored)))
        ]
        examples = [(reading, [question.prompt for question in questions]) for _, reading, questions in asked]
        for (scored, _, questions), vectors in zip(asked, self._network.read_behind(examples), strict=True):
            masks = vectors[mask_rows(question.prompt for question in questions)]
            for question, answer in zip(questions, self._network.run("prompts", masks), strict=True):
                self._heed(scored.logits[question.row], answer, question.reads)

    def _questions(self, findings: Findings, scored: Scored) -> Iterator[_Question]:
        """The least sure names read first. The budget is the window's alone, so that batch mates play no part."""
        window, settings = scored.window, self._settings
        below = np.inf if self._inventory.by_words else _UNSURE_BELOW
        left = (settings.lookup_budget or np.inf) * window.subwords
        for row, span, sure in unsure_names(findings, scored, max(below, settings.unsure_below)):
            said: Sequence[Said] = ()
            if self._said and left > 0 and sure < settings.unsure_below:
                said = self._said(window.layout.text_of(span), sure < _UNSURE_BELOW)
            if said and (prompt := self._prompts.about(window, span, said)):
                left -= len(prompt.ids)
                findings.evidence[span] = tuple(dict.fromkeys(statement.evidence for statement in said))
                yield _Question(row, prompt, reads=True)
            elif sure < below and (prompt := self._prompts.about(window, span)):
                yield _Question(row, prompt)

    def _heed(self, logits: Vectors, answer: Vectors, has_read: bool) -> None:
        if self._inventory.by_words:
            self._take_label(logits, answer)
        elif not has_read or softmax(logits[1:])[answer.argmax()] > _PLAUSIBLE:
            say = _SAY_AFTER_READING if has_read else _SAY
            relabel(logits, (1 - say) * logits[1:] + say * answer)

    def _take_label(self, logits: Vectors, answer: Vectors) -> None:
        """For labels that the classifier never learnt."""
        given, rivals = np.split(answer, [len(self._inventory.labels)])
        relabel(logits, given)
        taken = np.logaddexp(0, rivals.max(initial=-np.inf) - _LEEWAY - given.max())
        named = np.logaddexp.reduce(logits[1:])
        logits[0] = np.logaddexp(logits[0], named + np.log(-np.expm1(-taken) + np.finfo(np.float32).tiny))
        logits[1:] -= taken
