"""The state of an unfinished run, in one safetensors file."""

import json
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from spanlore.core.errors import SpanloreError
from spanlore.core.output import replacing

_WORK_PER_SAVE = 60  # so that saving takes under 2% of a run
_GUESSED_BYTES_PER_SECOND = 400e6


@dataclass
class RunState:
    step: int = 0
    checked_step: int = 0
    dev_scores: list[float] = field(default_factory=list)

    @property
    def checks_since_best(self) -> int:
        """Of equal scores the later is the best: early in a run they are all zero."""
        return self.dev_scores[::-1].index(max(self.dev_scores)) if self.dev_scores else 0


class Checkpoint:
    """Holds what training changes: trainable weights, the optimiser's moments and the best weights so far."""

    def __init__(self, path: Path | None, network: nn.Module, optimizer: torch.optim.Optimizer) -> None:
        self.state = RunState()
        self._path = path
        self._optimizer = optimizer
        self._weights = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        self._best: dict[str, Tensor] = {}
        size = 3 * sum(weight.nbytes for weight in self._weights.values())
        self._schedule_next(size / _GUESSED_BYTES_PER_SECOND)

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def keep_as_best(self) -> None:
        self._best.clear()
        self._best.update(
            {name: weight.detach().to("cpu", copy=True) for name, weight in self._weights.items()}
        )

    def restore_best(self) -> None:
        for name, tensor in self._best.items():
            self._weights[name].data.copy_(tensor)

    def save(self) -> None:
        if self._path is None:
            return
        began = time.monotonic()
        tensors = {f"weights/{name}": weight.detach() for name, weight in self._weights.items()}
        tensors |= {f"best/{name}": tensor for name, tensor in self._best.items()}
        for index, moments in self._optimizer.state_dict()["state"].items():
            tensors |= {f"{index}/{name}": tensor for name, tensor in moments.items()}
        with replacing(self._path) as draft:
            try:
                save_file(tensors, draft, metadata={"state": json.dumps(asdict(self.state))})
            except SafetensorError as error:
                raise OSError(str(error)) from error
        self._schedule_next(time.monotonic() - began)

    def resume(self) -> None:
        if self._path is None or not self._path.exists():
            return
        moments: dict[int, dict[str, Tensor]] = {}
        try:
            with safe_open(self._path, framework="pt") as stored:
                self.state = RunState(**json.loads(stored.metadata()["state"]))
                for key in stored.offset_keys():
                    group, name = key.split("/", 1)
                    tensor = stored.get_tensor(key)
                    if group == "weights":
                        self._weights[name].data.copy_(tensor)
                    elif group == "best":
                        self._best[name] = tensor.clone()
                    else:
                        moments.setdefault(int(group), {})[name] = tensor.clone()
        except (SafetensorError, KeyError, TypeError, ValueError, RuntimeError) as error:
            raise SpanloreError(
                "the checkpoint is damaged. Delete it to start anew.", str(self._path)
            ) from error
        self._optimizer.load_state_dict(self._optimizer.state_dict() | {"state": moments})

    def _schedule_next(self, seconds_to_save: float) -> None:
        self._due = time.monotonic() + max(1.0, _WORK_PER_SAVE * seconds_to_save)
