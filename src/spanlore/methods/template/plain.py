"""The paper's scorer, which encodes the sentence anew for every statement. Tests and benchmarks compare with it."""

from collections.abc import Sequence

import torch

from spanlore.backends.torch.encoder import Encoder, padded
from spanlore.methods.template.statements import Statement


@torch.inference_mode()
def plain_scores(encoder: Encoder, sentence: list[int], statements: Sequence[Statement]) -> list[float]:
    ids, mask = encoder.pad([sentence] * len(statements))
    rows = padded(statements, -1, encoder.device)
    read, wanted = rows[:, :-1].clamp(min=0), rows[:, 1:]
    logits = encoder.model(input_ids=ids, attention_mask=mask, decoder_input_ids=read, use_cache=False).logits
    steps = logits.log_softmax(-1).gather(-1, wanted.clamp(min=0)[..., None])[..., 0]
    return list((steps * (wanted >= 0)).sum(1).tolist())
