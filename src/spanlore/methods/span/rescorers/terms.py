"""The term lists shift the logits of the labels that they speak for or against."""

from collections.abc import Sequence

import numpy as np

from spanlore.backends.network import Network, Vectors
from spanlore.methods.span.decoding import Findings
from spanlore.methods.span.rescorers.protocol import Context, Rescorer
from spanlore.methods.span.settings import SpanInventory
from spanlore.methods.span.term_features import WEIGHTS


def terms(context: Context) -> Rescorer | None:
    def rescore(batch: Sequence[Findings]) -> None:
        weights = term_weights(context.network, context.inventory)
        for findings in batch:
            if findings.listed:
                for window, spans, logits, _ in findings.scored:
                    logits[:, 1:] += findings.listed.features(spans, window.seen) @ weights

    return rescore if context.knowledge else None


def term_weights(network: Network, inventory: SpanInventory) -> Vectors:
    if inventory.trust is None:  # it was trained without terms
        return np.array(list(WEIGHTS.values()), np.float32)
    return network.run("terms", np.eye(len(WEIGHTS), dtype=np.float32)[:, None])[:, 1]
