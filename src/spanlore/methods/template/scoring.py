"""The scores of the statements about one window, less those that cannot win."""

import math
import threading
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain

from torch import Tensor
from transformers import PreTrainedModel

from spanlore.document import Span
from spanlore.methods.template.statements import Statement, up_to_the_fork
from spanlore.methods.template.tree import last_logits, log_probabilities, trees

About = Mapping[Span, Sequence[Statement]]  # for each span, that it is no entity, then that it has each label
_HOPELESS_LABEL = math.log(0.01)
_DECODING = threading.Lock()  # a tree's positions are set on the shared decoder


class Scorer:
    def __init__(self, model: PreTrainedModel, memory: Tensor, mask: Tensor) -> None:
        self._encoded = model, memory, mask

    def full(self, about: About) -> dict[Span, list[float]]:
        scores = self._run(log_probabilities, about.values())
        return {span: [scores[statement] for statement in own] for span, own in about.items()}

    def pruned(self, about: About, least_lead: float) -> dict[Span, list[float]]:
        """Without the spans whose labels all lack `least_lead` over "no entity" where their statements fork.

        A label that is far behind another where the labels fork scores minus infinity.
        """
        about = {
            span: about[span]
            for span, (no, *yes) in self._at_forks(about).items()
            if max(yes) - no > least_lead or no in yes  # a label may part from "no entity" only later
        }
        hopeful = {}
        for span, logits in self._at_forks({span: own[1:] for span, own in about.items()}).items():
            least, (no, *yes) = max(logits) + _HOPELESS_LABEL, about[span]
            hopeful[span] = [no, *(own for own, logit in zip(yes, logits, strict=True) if logit > least)]
        scores = self._run(log_probabilities, hopeful.values())
        return {span: [scores.get(statement, -math.inf) for statement in own] for span, own in about.items()}

    def _at_forks(self, about: About) -> dict[Span, list[float]]:
        forks = {span: up_to_the_fork(own) for span, own in about.items()}
        logits = self._run(last_logits, forks.values())
        return {span: [logits[statement] for statement in own] for span, own in forks.items()}

    def _run(
        self, measure: Callable[..., list[Tensor]], groups: Iterable[Sequence[Statement]]
    ) -> dict[Statement, float]:
        values: dict[Statement, float] = {}
        for tree in trees(chain.from_iterable(groups)):
            with _DECODING:
                (own,) = measure(*self._encoded, [tree])
            values.update(zip(tree.statements, own.tolist(), strict=True))
        return values
