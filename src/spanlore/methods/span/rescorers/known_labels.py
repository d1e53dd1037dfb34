"""In a model without prompts, the labels that people gave an unsure name have a vote."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from spanlore.knowledge.definitions import Definitions
from spanlore.methods.span.decoding import Findings
from spanlore.methods.span.rescorers.labels import NAMES_REMEMBERED, relabel, unsure_names
from spanlore.methods.span.rescorers.protocol import Context, Rescorer

_DOUBT = 0.02  # that they meant something else, which bounds the vote


def known_labels(context: Context) -> Rescorer | None:
    knowledge, labels = context.knowledge, context.inventory.labels
    if context.prompts or not (knowledge and knowledge.has_passages and labels):
        return None
    labelled = lru_cache(NAMES_REMEMBERED)(Definitions(knowledge).labelled)

    def rescore(batch: Sequence[Findings]) -> None:
        for findings in batch:
            for scored in findings.scored:
                for row, span, _ in unsure_names(findings, scored, context.settings.unsure_below):
                    if uses := [use for use in labelled(findings.layout.text_of(span)) if use[0] in labels]:
                        counts = np.bincount(
                            [labels.index(label) for label, _ in uses], minlength=len(labels)
                        )
                        shares = (1 - _DOUBT) * counts / len(uses) + _DOUBT / len(labels)
                        relabel(scored.logits[row], scored.logits[row, 1:] + np.log(shares, dtype=np.float32))
                        findings.evidence[span] = (uses[0][1],)

    return rescore
