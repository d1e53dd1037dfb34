"""A torch network as ONNX graphs: one for the encoder, and one for each layer that extraction runs."""

import inspect
import json
import logging
import warnings
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from spanlore.backends.network import Reading, Vectors, encoder_inputs
from spanlore.backends.onnx import ENCODER, FACTS, TOKENIZER, Graph
from spanlore.backends.torch.blocks import encoded
from spanlore.backends.torch.packing import Visibility, visible
from spanlore.backends.torch.runner import TorchFrozen, TorchKeys, TorchNetwork
from spanlore.backends.torch.smoothing import smooth
from spanlore.core.errors import SpanloreError
from spanlore.text.windows import Block

_SMOOTHING_EXAMPLES = 32
_CHECKED_LENGTHS, _TOLERANCE = (3, 41, 256), 0.01  # in subwords, and of the largest number
_OPSET = 20  # the first with GELU as one operator


class Recorder(TorchNetwork):
    """Notes what a method reads and which layers it runs, with inputs on which to trace them."""

    def __init__(self, network: TorchNetwork) -> None:
        super().__init__(network.encoder, network.heads, network.reader, network.one_way)
        self.calls: dict[str, Sequence[NDArray[Any]]] = {}
        self.examples: list[Sequence[Block]] = []

    def read(self, examples: Iterable[Sequence[Block]]) -> list[Vectors]:
        examples = list(examples)
        self.examples += examples
        return super().read(examples)

    def read_keeping(self, inputs: Iterable[Block]) -> Iterator[Reading]:
        """Without a past, so that the blocks behind are noted with their input."""
        blocks = list(inputs)
        return map(Reading, blocks, self.read([block] for block in blocks))

    def run(self, layer: str, *arrays: NDArray[Any]) -> Vectors:
        self.calls.setdefault(layer, arrays)
        return super().run(layer, *arrays)


class _OneExample(nn.Module):
    def __init__(self, network: TorchNetwork, blocks: bool) -> None:
        super().__init__()
        self.encoder = (
            network.encoder.copy().cpu() if network.encoder.packs else network.encoder.plain().cpu()
        )
        self.encoder.set_precision("float32")
        self.types = None if network.reader is None else network.reader.types.detach().cpu()
        self._visible = partial(visible, one_way=network.one_way) if blocks else lambda _: None
        self._with_input, self._keeps = isinstance(network, TorchKeys), network.one_way

    def forward(
        self, ids: Tensor, types: Tensor, positions: Tensor, blocks: Tensor, *past: Tensor
    ) -> list[Tensor]:
        """Four of [subwords] -> [subwords, width]. A `one_way` network also takes and gives keys and values."""
        kept: list[Tensor] = []
        if self.encoder.packs:
            plan = (
                Visibility.behind(positions, blocks, past)
                if past
                else Visibility(positions, self._visible(blocks))
            )
            vectors = encoded(self.encoder, ids, types, self.types, plan, kept if self._keeps else None)
        else:
            vectors = self.encoder.model(input_ids=ids[None]).last_hidden_state[0]
        if self._with_input:
            vectors = torch.cat([self.encoder.model.get_input_embeddings()(ids), vectors], dim=1)
        return [vectors, *kept]

    @torch.no_grad()
    def inputs(self, example: Sequence[Block], earlier: int = 0) -> list[NDArray[Any]]:
        """For `forward`, with a past of `earlier` subwords if it takes one."""
        arrays = encoder_inputs(example)
        if not (earlier and self._keeps):
            return arrays
        _, *past = self(*map(torch.from_numpy, encoder_inputs([Block([5] * earlier, [0] * earlier)])))
        return [*arrays, *(own.contiguous().numpy() for own in past)]


def write_graphs(network: TorchNetwork, path: Path, blocks: bool = False, int8: bool = False) -> None:
    """With `blocks`, the encoder reads passages or prompts too.

    Only the encoder is quantised: the heads are a few hundredths of the work.
    """
    path.mkdir()
    encoder, file = network.encoder, path / f"{ENCODER}.onnx"
    block = Block([*network.tokenizer.opening, *range(5, 11)], [0] * (6 + len(network.tokenizer.opening)))
    calls, examples = (network.calls, network.examples) if isinstance(network, Recorder) else ({}, [])
    module = _OneExample(network, blocks).eval()
    if int8:
        inputs = [map(torch.from_numpy, module.inputs(example)) for example in examples[:_SMOOTHING_EXAMPLES]]
        smooth(module, lambda: [module(*arrays) for arrays in inputs])
    _trace(module, module.inputs([block] * (1 + blocks), len(block.ids) + 2), file)
    _check_vectors(module, file, network.positions, blocks)
    if int8:
        _quantise(file)
    device = encoder.device
    for layer, arrays in calls.items():
        _trace(network.heads.get_submodule(layer), arrays, path / f"{layer}.onnx", device)
    encoder.tokenizer.backend_tokenizer.save(str(path / TOKENIZER))
    frozen = network if isinstance(network, TorchFrozen) else None
    facts = {
        "positions": network.positions,
        "width": frozen.width if frozen else encoder.width,
        "fingerprint": frozen.fingerprint if frozen else "",
    }
    (path / FACTS).write_text(json.dumps(facts))


def _trace(module: nn.Module, arrays: Sequence[NDArray[Any]], file: Path, device: Any = "cpu") -> None:
    names = [f"input{place}" for place in range(len(arrays))]
    axes = {
        name: {axis: f"{name}_{axis}" for axis in _free_axes(array)}
        for name, array in zip(names, arrays, strict=True)
    }
    inputs = tuple(torch.from_numpy(array).to(device) for array in arrays)
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        export = partial(
            torch.onnx.export, module.eval(), inputs, str(file), input_names=names, opset_version=_OPSET
        )
        try:  # the tracing exporter is deprecated, but takes seconds where its successor takes minutes
            export(dynamic_axes=axes, dynamo=False)
        except (TypeError, NotImplementedError):
            shapes = tuple(dict.fromkeys(_free_axes(array), torch.export.Dim.AUTO) for array in arrays)
            export(dynamic_shapes=_like_arguments(module, shapes), external_data=False, verbose=False)


def _free_axes(array: NDArray[Any]) -> Sequence[int]:
    """Keys and values, which alone have four axes, vary only in their subwords."""
    return [2] if array.ndim == 4 else range(array.ndim)


def _like_arguments(module: nn.Module, shapes: tuple[Any, ...]) -> tuple[Any, ...]:
    """The newer exporter wants what `*arguments` takes as one tuple."""
    kinds = [parameter.kind for parameter in inspect.signature(module.forward).parameters.values()]
    named = (
        kinds.index(inspect.Parameter.VAR_POSITIONAL)
        if inspect.Parameter.VAR_POSITIONAL in kinds
        else len(shapes)
    )
    return (*shapes[:named], shapes[named:]) if shapes[named:] else shapes


@torch.no_grad()
def _check_vectors(module: _OneExample, file: Path, positions: int, blocks: bool) -> None:
    """Tracing can freeze a length into the graph, which then answers wrongly at others."""
    graph = Graph(file)
    for length in (min(wanted, positions // 2) for wanted in _CHECKED_LENGTHS):
        block = Block([5 + at % 50 for at in range(length)], [0] * length)
        arrays = module.inputs([block] * (1 + blocks), length // 4)
        expected = module(*map(torch.from_numpy, arrays))[0].numpy()
        try:
            difference = np.abs(graph(*arrays) - expected).max()
        except Exception:  # onnxruntime's errors have no common base
            difference = np.inf
        if not difference <= _TOLERANCE * np.abs(expected).max():
            raise SpanloreError(
                f"not exported: on {length} subwords, this encoder's graph would differ from it by {difference:.2g}. "
                "Use the model as it is, or `distill --encoder` it onto a BERT or RoBERTa, and export that."
            )


def _quantise(file: Path) -> None:
    """Weights keep to 7 bits, since a CPU without VNNI adds pairs of products in 16 bits, and 8 would saturate."""
    logging.disable(logging.WARNING)  # its advice to prepare the graph first
    try:
        quantize_dynamic(
            file,
            file,
            op_types_to_quantize=["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
    finally:
        logging.disable(logging.NOTSET)
