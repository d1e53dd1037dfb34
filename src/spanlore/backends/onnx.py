"""A network as ONNX graphs, on onnxruntime.

Each example runs alone, on one of several threads. Dynamic quantisation takes its scale from the whole input,
so in a batch a result would depend on its mates. Instead the encoder's graph comes in stages, and several examples
pass through one while its weights are in the processor's cache.
"""

import json
import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import accumulate, chain, islice
from typing import Any, TypeVar

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from spanlore.backends.files import ENCODER, FACTS, TOKENIZER, WORD_TABLE, Files
from spanlore.backends.network import Reading, Vectors, encoder_inputs, inputs_behind, runs_behind
from spanlore.core.batching import batched
from spanlore.text.subwords import SubwordTokenizer
from spanlore.text.windows import Block

onnxruntime.disable_telemetry_events()  # some Windows builds ignore the variable that core.telemetry sets

_SLOW_FUSIONS = ["SkipLayerNormFusion"]  # on a CPU, several times slower than its two parts
_SUBWORDS_A_THREAD, _SUBWORDS_ALONE = 400, 2048
_TYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16}
Item = TypeVar("Item")
Result = TypeVar("Result")
Arrays = Sequence[NDArray[Any]]


class OnnxNetwork:
    """A layer's graph is in `NAME.onnx`, or in stages in `NAME-01.onnx` and so on."""

    def __init__(self, files: Files) -> None:
        self.files, facts = files, json.loads(bytes(files[FACTS][:]))
        self.positions: int = facts["positions"]
        self.width: int = facts["width"]
        self.fingerprint: str = facts["fingerprint"]
        self.precision: str = facts.get("precision", "float32")
        self._cores = cores()
        self._threads = ThreadPoolExecutor(self._cores)
        tokenizer = self._threads.submit(Tokenizer.from_buffer, bytes(files[TOKENIZER][:]))
        stages = defaultdict[str, list[bytes]](list)
        for name in sorted(name for name in files if name.endswith(".onnx")):
            stages[name.removesuffix(".onnx").partition("-")[0]].append(bytes(files[name][:]))
        self._graphs = {layer: Graph(own, files.get(WORD_TABLE, b"")[:]) for layer, own in stages.items()}
        self.tokenizer = SubwordTokenizer(tokenizer.result())

    def read(self, examples: Iterable[Sequence[Block]]) -> Iterator[Vectors]:
        return self._map(self._read, examples, _subwords)

    def read_keeping(self, inputs: Iterable[Block]) -> Iterator[Reading]:
        return self._map(self._read_keeping, inputs, lambda block: len(block.ids))

    def read_behind(self, examples: Iterable[tuple[Reading, Sequence[Block]]]) -> Iterator[Vectors]:
        return self._map(self._read_behind, examples, lambda example: _subwords(example[1]))

    def run(self, layer: str, *arrays: NDArray[Any]) -> Vectors:
        return self._graphs[layer]([arrays])[0][0]

    def _read(self, examples: Sequence[Sequence[Block]]) -> list[Vectors]:
        return [outputs[0] for outputs in self._graphs[ENCODER](map(encoder_inputs, examples))]

    def _read_keeping(self, inputs: Sequence[Block]) -> list[Reading]:
        outputs = self._graphs[ENCODER](encoder_inputs([block]) for block in inputs)
        return [Reading(block, own[0], own[1:]) for block, own in zip(inputs, outputs, strict=True)]

    def _read_behind(self, examples: Sequence[tuple[Reading, Sequence[Block]]]) -> list[Vectors]:
        outputs = self._graphs[ENCODER](
            [*inputs_behind(reading, run), *reading.past]
            for reading, blocks in examples
            for run in runs_behind(blocks)
        )
        ends = list(accumulate(_subwords(blocks) for _, blocks in examples))
        return np.split(np.concatenate([own[0] for own in outputs]), ends[:-1])

    def _map(
        self, work: Callable[[list[Item]], list[Result]], items: Iterable[Item], size: Callable[[Item], int]
    ) -> Iterator[Result]:
        """The encoder works a little ahead, while the caller makes later examples and uses earlier results."""
        if self._cores == 1:  # with nothing to overlap, larger rounds fetch the weights less often
            yield from chain.from_iterable(map(work, batched(items, _SUBWORDS_ALONE, size)))
            return
        rounds = batched(items, self._cores * _SUBWORDS_A_THREAD, size)
        shares = (share for own in rounds for share in batched(own, sum(map(size, own)) // self._cores, size))
        started = (self._threads.submit(work, share) for share in shares)
        waiting = deque[Future[list[Result]]](islice(started, self._cores))
        while waiting:
            waiting.extend(islice(started, 1))
            yield from waiting.popleft().result()


class Graph:
    """Inputs are named by their place, since the exporter drops those that a layer does not use."""

    def __init__(self, stages: Iterable[bytes], word_table: bytes | memoryview = b"") -> None:
        self._stages = list(map(_Stage, stages))
        names = [name for stage in self._stages for name in stage.outputs if name.startswith("output")]
        self._outputs = [f"output{at}" for at in range(len(names))] or self._stages[-1].outputs[:1]
        last_use = {
            name: stage for stage in self._stages for name in stage.inputs if name not in self._outputs
        }
        self._spent = [[name for name in last_use if last_use[name] is stage] for stage in self._stages]
        self._defaults: dict[str, NDArray[Any]] = {}
        for given in chain(*(stage.session.get_inputs() for stage in self._stages)):
            if given.name == WORD_TABLE:
                self._defaults[given.name] = np.frombuffer(word_table, _TYPES[given.type]).reshape(
                    given.shape
                )
            elif given.name.startswith("input") and len(given.shape) == 4:  # keys or values: an empty past
                shape = [size if isinstance(size, int) else 0 for size in given.shape]
                self._defaults[given.name] = np.zeros(shape, np.float32)

    def __call__(self, examples: Iterable[Arrays]) -> list[list[Vectors]]:
        """The outputs of each."""
        known = [self._defaults | {f"input{at}": own for at, own in enumerate(arrays)} for arrays in examples]
        for stage, spent in zip(self._stages, self._spent, strict=True):
            for values in known:
                values.update(stage(values))
                for name in spent:
                    del values[name]
        return [[values[name] for name in self._outputs] for values in known]


class _Stage:
    def __init__(self, graph: bytes) -> None:
        _share_one_arena()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # it would keep a plan for every length of input
        options.add_session_config_entry("session.use_env_allocators", "1")
        options.log_severity_level = 3
        self.session = onnxruntime.InferenceSession(
            graph, options, providers=["CPUExecutionProvider"], disabled_optimizers=_SLOW_FUSIONS
        )
        self.inputs: list[str] = [own.name for own in self.session.get_inputs()]
        self.outputs: list[str] = [own.name for own in self.session.get_outputs()]

    def __call__(self, values: Mapping[str, NDArray[Any]]) -> Iterable[tuple[str, NDArray[Any]]]:
        given = {name: values[name] for name in self.inputs}
        return zip(self.outputs, self.session.run(self.outputs, given), strict=True)


@cache
def _share_one_arena() -> None:
    """Every stage would keep memory of its own. With no arena, faulting memory in costs a tenth of the time."""
    kind, place = onnxruntime.OrtAllocatorType.ORT_ARENA_ALLOCATOR, onnxruntime.OrtMemType.DEFAULT
    memory = onnxruntime.OrtMemoryInfo("Cpu", kind, 0, place)
    onnxruntime.create_and_register_allocator(memory, onnxruntime.OrtArenaCfg({}))


def cores() -> int:
    asked = os.environ.get("OMP_NUM_THREADS", "")
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (int(asked) if asked.isdecimal() else 0) or usable or 1


def _subwords(blocks: Sequence[Block]) -> int:
    return sum(len(block.ids) for block in blocks)
