"""Between a method's weights on torch and their files."""

from copy import deepcopy
from pathlib import Path
from typing import Any

from spanlore.methods.catalogue import KINDS
from spanlore.methods.protocol import Inventory
from spanlore.methods.settings import TrainingSettings
from spanlore.methods.trainable import Method
from spanlore.model import folder
from spanlore.model.migration import migrated_heads


def read_method(path: Path, name: str, settings: TrainingSettings, inventory: Inventory) -> Method:
    from safetensors.torch import load_file

    from spanlore.backends.torch.encoder import Encoder
    from spanlore.backends.torch.hardware import best_device

    kind = KINDS[name]
    built = kind.build(Encoder(str(path / folder.ENCODER), kind.generative), settings, inventory)
    built.heads.load_state_dict(migrated_heads(load_file(path / folder.HEADS), name))
    built.encoder.set_precision(settings.precision)
    method: Method = built.to(best_device()).eval()
    return method


def write_heads(path: Path, method: Method) -> None:
    from safetensors.torch import save_file

    save_file(method.heads.state_dict(), path / folder.HEADS)


def write_encoder(path: Path, method: Method, halved: bool = False) -> None:
    """`halved` rounds matrices to float16, which is still eight times as fine as the bfloat16 that they learn in."""
    from torch import nn

    encoder = method.encoder
    if halved:
        given: dict[int, Any] = {id(encoder.tokenizer): encoder.tokenizer}
        for weight in encoder.parameters():
            given[id(weight)] = nn.Parameter(weight.detach().cpu().half()) if weight.ndim > 1 else weight
        encoder = deepcopy(encoder, given)
    encoder.save(path / folder.ENCODER)
