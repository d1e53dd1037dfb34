"""An exported network, on onnxruntime.

Each example runs alone, on one of several threads. Dynamic quantisation takes its scale from the whole input,
so in a batch a result would depend on its mates.
"""

import json
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from spanlore.backends.network import Reading, Vectors, encoder_inputs, inputs_behind, runs_behind
from spanlore.core.errors import needs
from spanlore.text.subwords import SubwordTokenizer
from spanlore.text.windows import Block

with needs("onnx"):
    import onnxruntime

onnxruntime.disable_telemetry_events()  # some Windows builds ignore the variable that core.telemetry sets

ENCODER = "encoder"
FACTS = "network.json"
TOKENIZER = "tokenizer.json"
_SLOW_FUSIONS = ["SkipLayerNormFusion"]  # on a CPU, several times slower than its two parts
Item, Result = TypeVar("Item"), TypeVar("Result")


class OnnxNetwork:
    def __init__(self, path: Path) -> None:
        facts = json.loads((path / FACTS).read_bytes())
        self.positions: int = facts["positions"]
        self.width: int = facts["width"]
        self.fingerprint: str = facts["fingerprint"]
        self.precision = "float32"
        self._cores = cores()
        self._threads = ThreadPoolExecutor(self._cores)
        tokenizer = self._threads.submit(Tokenizer.from_file, str(path / TOKENIZER))
        self._graphs = {file.stem: Graph(file) for file in path.glob("*.onnx")}
        self.tokenizer = SubwordTokenizer(tokenizer.result())

    def read(self, examples: Iterable[Sequence[Block]]) -> Iterator[Vectors]:
        return self._map(lambda example: self.run(ENCODER, *encoder_inputs(example)), examples)

    def read_keeping(self, inputs: Iterable[Block]) -> Iterator[Reading]:
        return self._map(self._read_keeping, inputs)

    def read_behind(self, examples: Iterable[tuple[Reading, Sequence[Block]]]) -> Iterator[Vectors]:
        return self._map(lambda example: self._read_behind(*example), examples)

    def run(self, layer: str, *arrays: NDArray[Any]) -> Vectors:
        return self._graphs[layer](*arrays)

    def _read_keeping(self, block: Block) -> Reading:
        vectors, *past = self._graphs[ENCODER].outputs(*encoder_inputs([block]))
        return Reading(block, vectors, past)

    def _read_behind(self, reading: Reading, blocks: Sequence[Block]) -> Vectors:
        return np.concatenate(
            [self.run(ENCODER, *inputs_behind(reading, run), *reading.past) for run in runs_behind(blocks)]
        )

    def _map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """The encoder works a little ahead, while the caller makes later examples and uses earlier results."""
        if self._cores == 1:
            yield from map(work, items)
            return
        waiting = deque[Future[Result]]()
        for item in items:
            waiting.append(self._threads.submit(work, item))
            if len(waiting) > 2 * self._cores:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


class Graph:
    """Inputs are named by their place, since the exporter drops those that a layer does not use."""

    def __init__(self, file: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every length of input
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            file, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOW_FUSIONS
        )
        inputs = self._session.get_inputs()
        self._places = {given.name: int(given.name.removeprefix("input")) for given in inputs}
        self._empty = {  # an encoder's past, where it is given none
            given.name: np.zeros([size if isinstance(size, int) else 0 for size in given.shape], np.float32)
            for given in inputs
        }
        self._first = [self._session.get_outputs()[0].name]

    def __call__(self, *arrays: NDArray[Any]) -> Vectors:
        output: Vectors = self._session.run(self._first, self._named(arrays))[0]
        return output

    def outputs(self, *arrays: NDArray[Any]) -> list[Vectors]:
        return list(self._session.run(None, self._named(arrays)))

    def _named(self, arrays: Sequence[NDArray[Any]]) -> dict[str, NDArray[Any]]:
        return self._empty | {name: arrays[at] for name, at in self._places.items() if at < len(arrays)}


def cores() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (int(asked) if asked.isdecimal() else 0) or usable or 1
