"""From a prompt's mask to the labels, through the encoder's language-model head and the labels' words."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn

from spanlore.backends.torch.encoder import Encoder
from spanlore.backends.torch.inheriting import inherit
from spanlore.core.labels import LabelMeaning
from spanlore.methods.span.label_words import answer

_PACE = 0.2  # of the heads' learning rate: the rows start from what pre-training knows


class Verbalizer(nn.Linear):
    """A label's row is the input embedding of its words, plus what training adds."""

    words: Tensor

    def __init__(self, words: Tensor) -> None:
        super().__init__(words.shape[1], len(words))
        self.register_buffer("words", words)
        for weight in self.parameters():
            nn.init.zeros_(weight)

    def forward(self, input: Tensor) -> Tensor:
        return nn.functional.linear(input, self.words + _PACE * self.weight, self.bias)


class PromptHead(nn.Module):
    def __init__(self, encoder: Encoder, labels: Sequence[str], meanings: Mapping[str, LabelMeaning]) -> None:
        super().__init__()
        table, self._labels = encoder.model.get_input_embeddings().weight.detach(), labels
        eps = next(part.eps for part in encoder.modules() if isinstance(part, nn.LayerNorm))
        self.dense, self.norm = nn.Linear(encoder.width, table.shape[1]), nn.LayerNorm(table.shape[1], eps)
        nn.init.eye_(self.dense.weight)
        nn.init.zeros_(self.dense.bias)
        if encoder.has_lm_head:
            for ours, theirs in zip((self.dense, self.norm), encoder.lm_head, strict=True):
                inherit(ours, theirs)
        self.requires_grad_(False)
        answers = (answer(label, meanings, encoder.subword_tokenizer) for label in labels)
        self.labels = Verbalizer(
            torch.stack([table.new_tensor(list(shares.values())) @ table[list(shares)] for shares in answers])
        )

    def inherit(self, source: "PromptHead") -> None:
        inherit(self, source, self.labels, self._labels, source._labels)

    def forward(self, masks: Tensor) -> Tensor:
        """[prompts, width] -> [prompts, labels]"""
        logits: Tensor = self.labels(self.norm(nn.functional.gelu(self.dense(masks))))
        return logits.float()
