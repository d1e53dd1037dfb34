"""The one training loop. It knows a method only as a module that turns examples into a loss."""

import random
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

import torch
from accelerate import Accelerator, PartialState
from accelerate.utils import DistributedDataParallelKwargs
from torch import nn

from spanlore.backends.torch.encoder import Encoder
from spanlore.backends.torch.hardware import best_device, wants_bfloat16
from spanlore.core.errors import SpanloreError
from spanlore.core.progress import Progress
from spanlore.methods.settings import TrainingSettings
from spanlore.text.budget import within_budget
from spanlore.training.batches import Sized, epoch_batches
from spanlore.training.checkpoint import Checkpoint
from spanlore.training.optimizer import build_optimizer, freeze, set_learning_rates


def is_main_process() -> bool:
    return bool(PartialState(cpu=best_device().type == "cpu").is_main_process)


class Trainer:
    """`method(examples)` gives their mean loss, and draws any random numbers from torch. `encoder` is
    the part of it that was pre-trained, if any.

    Every step is seeded by its number, so a run repeats itself, and a resumed run ends as an unbroken one.
    """

    def __init__(
        self, method: nn.Module, encoder: Encoder | None, settings: TrainingSettings, checkpoint: Path | None
    ) -> None:
        self._settings = settings
        self._accelerator = Accelerator(
            cpu=best_device().type == "cpu",
            kwargs_handlers=[DistributedDataParallelKwargs(find_unused_parameters=True)],
        )
        self._encoder = encoder
        if encoder is not None:
            freeze(encoder, settings)
        self._method = self._accelerator.prepare_model(method)
        self._optimizer = build_optimizer(method, encoder, settings)
        self._checkpoint = Checkpoint(checkpoint, method, self._optimizer)
        self._bfloat16 = encoder is not None and wants_bfloat16(settings.precision, self._accelerator.device)

    @property
    def checks_since_best(self) -> int:
        return self._checkpoint.state.checks_since_best

    def fit(
        self, examples: Sequence[Sized], effort: float, dev_score: Callable[[], float] | None, show: bool
    ) -> None:
        """Train, and leave the method with the weights that scored best on dev, or else the last."""
        epochs = self._plan(examples, effort)
        batches = [batch for epoch in epochs for batch in epoch]
        checks = _check_steps(epochs, self._settings.dev_checks) if dev_score else set()
        self._checkpoint.resume()
        state = self._checkpoint.state
        progress = Progress("Training", total=len(batches), done=state.step, show=show and is_main_process())
        if state.step:
            progress.say(f"Resuming at step {state.step} of {len(batches)}.")

        with progress, self._remembering(), _deferred_interrupt() as interrupted:
            while state.checks_since_best != self._settings.patience:
                if dev_score and state.step in checks and state.checked_step < state.step:
                    self._check(dev_score, progress)
                elif state.step < len(batches):
                    loss = self._step(batches[state.step], state.step, len(batches))
                    state.step += 1
                    progress.advance(f"loss {loss:.3f}")
                else:
                    break
                if (self._checkpoint.is_due or interrupted.is_set()) and is_main_process():
                    self._checkpoint.save()
                if interrupted.is_set():
                    raise KeyboardInterrupt
        self._checkpoint.restore_best()
        self._method.eval()
        self._accelerator.wait_for_everyone()

    def _remembering(self) -> AbstractContextManager[None]:
        if self._encoder is None or self._settings.train_word_embeddings:
            return nullcontext()
        return self._encoder.remembering(self._settings.frozen_layers)

    def _plan(self, examples: Sequence[Sized], effort: float) -> list[list[list[Sized]]]:
        sentences = sum(example.sentence_count for example in examples)
        size, rng = self._settings.batch_size_for(sentences, effort), random.Random(self._settings.seed)
        return [
            epoch_batches(examples, size, rng) for _ in range(self._settings.epochs_for(sentences, effort))
        ]

    def _step(self, batch: list[Sized], step: int, steps: int) -> float:
        accelerator = self._accelerator
        rank, processes = accelerator.process_index, accelerator.num_processes
        torch.manual_seed(random.Random(f"{self._settings.seed}/{step}/{rank}").getrandbits(32))
        # A process with no share of a small batch still has to join the exchange of gradients.
        share = batch[rank::processes]
        groups = list(within_budget(share or batch[:1]))
        self._method.train()
        total = 0.0
        for group in groups:
            with nullcontext() if group is groups[-1] else accelerator.no_sync(self._method):
                with torch.autocast(accelerator.device.type, torch.bfloat16, enabled=self._bfloat16):
                    loss = self._method(group) * (processes * len(group) / len(batch) if share else 0.0)
                accelerator.backward(loss)
            total += loss.item()
        if not accelerator.clip_grad_norm_(self._method.parameters(), 1.0).isfinite():
            raise SpanloreError(f"training diverged at step {step}. Lower learning_rate.")
        set_learning_rates(self._optimizer, step, steps, self._settings.warmup)
        self._optimizer.step()
        self._optimizer.zero_grad()
        return total

    def _check(self, dev_score: Callable[[], float], progress: Progress) -> None:
        state = self._checkpoint.state
        self._method.eval()
        # Every process must take the same decision to stop.
        score = self._accelerator.reduce(torch.tensor(dev_score(), device=self._accelerator.device), "mean")
        state.dev_scores.append(score.item())
        state.checked_step = state.step
        if state.checks_since_best == 0:
            self._checkpoint.keep_as_best()
        progress.say(f"Dev F1 at step {state.step}: {100 * state.dev_scores[-1]:.1f}")


def _check_steps(epochs: Sequence[Sequence[object]], checks: int) -> set[int]:
    """Up to `checks` evenly spaced ends of epochs. A dev file often costs more to score than an epoch."""
    chosen = {-(-len(epochs) * check // checks) for check in range(1, checks + 1)}
    return {sum(map(len, epochs[:count])) for count in chosen}


@contextmanager
def _deferred_interrupt() -> Iterator[threading.Event]:
    """A first Ctrl-C lets the step finish and be saved; a second one acts at once."""
    interrupted = threading.Event()
    if threading.current_thread() is not threading.main_thread():
        yield interrupted
        return

    def note(*_: object) -> None:
        interrupted.set()
        signal.signal(signal.SIGINT, previous)

    previous = signal.signal(signal.SIGINT, note)
    try:
        yield interrupted
    finally:
        signal.signal(signal.SIGINT, previous)
