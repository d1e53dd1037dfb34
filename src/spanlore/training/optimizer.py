"""Which weights learn, and how fast."""

import re

import torch
from torch import nn

from spanlore.backends.torch.encoder import Encoder
from spanlore.methods.settings import TrainingSettings

_LAYER_NUMBER = re.compile(r"\blayers?\.(\d+)\.")


def freeze(encoder: Encoder, settings: TrainingSettings) -> None:
    """The word table is up to two thirds of an encoder's weights, and few sentences touch little of it."""
    for name, weight in encoder.model.named_parameters():
        layer = _LAYER_NUMBER.search(name)
        depth = int(layer[1]) if layer else 0 if "embeddings" in name else settings.frozen_layers
        weight.requires_grad_(depth >= settings.frozen_layers)
    encoder.model.get_input_embeddings().requires_grad_(settings.train_word_embeddings)


def build_optimizer(
    network: nn.Module, encoder: Encoder | None, settings: TrainingSettings
) -> torch.optim.AdamW:
    pretrained = set(encoder.parameters() if encoder else ())
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for weight in network.parameters():
        if weight.requires_grad:
            rate = settings.learning_rate if weight in pretrained else settings.head_learning_rate
            groups.setdefault((rate, settings.weight_decay if weight.ndim > 1 else 0.0), []).append(weight)
    return torch.optim.AdamW(
        [
            {"params": params, "peak_lr": rate, "weight_decay": decay}
            for (rate, decay), params in groups.items()
        ],
        fused=True,
    )


def set_learning_rates(optimizer: torch.optim.Optimizer, step: int, steps: int, warmup: float) -> None:
    """A linear rise and fall. It depends on the step alone, so a resumed run has no schedule to restore."""
    rise = round(warmup * steps)
    share = (step + 1) / rise if step < rise else (steps - step) / (steps - rise)
    for group in optimizer.param_groups:
        group["lr"] = group["peak_lr"] * share
