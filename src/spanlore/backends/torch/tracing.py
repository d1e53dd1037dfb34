"""A torch network as ONNX graphs: one for the encoder, and one for each layer that extraction runs."""

import inspect
import io
import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from functools import partial
from itertools import cycle, islice
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from spanlore.backends.assembling import Product, assembled
from spanlore.backends.files import ENCODER, FACTS, TOKENIZER, WORD_TABLE, Files
from spanlore.backends.network import Vectors, encoder_inputs
from spanlore.backends.onnx import Graph
from spanlore.backends.torch.blocks import encoded
from spanlore.backends.torch.packing import Visibility, visible
from spanlore.backends.torch.quantising import Inputs, noting_inputs, product_of
from spanlore.backends.torch.runner import TorchFrozen, TorchKeys, TorchNetwork
from spanlore.core.errors import SpanloreError
from spanlore.text.windows import Block

SAMPLE_TEXTS = (
    "Ada Roe and Ben moved from Ostby to Upper Tarn, where she runs the yard and he drives a truck.",
    "On 3 May, Maria Holm of the United Nations flew from Paris to Nairobi.",
    "Shares in Siemens rose 4% in Frankfurt after the German group won an order from Brazil.",
    "Dear Mr Okafor, your parcel (no. 4471) left our depot in Leeds this morning.",
)
_CHECKED_LENGTHS = (3, 41, 256)  # in subwords
# Of the vectors' size: in float32, in int8, and in int8 if F1 is then checked too. roberta-base has up to 0.1.
_TOLERANCE, _INT8_TOLERANCE, _LOOSE_TOLERANCE = 0.005, 0.2, 0.5
_OPSET = 20  # the first with GELU as one operator


class Recorder(TorchNetwork):
    """Notes which layers a method runs, with inputs on which to trace them."""

    def __init__(self, network: TorchNetwork) -> None:
        super().__init__(network.encoder, network.heads, network.reader, network.one_way)
        self.calls: dict[str, Sequence[NDArray[Any]]] = {}

    def run(self, layer: str, *arrays: NDArray[Any]) -> Vectors:
        self.calls.setdefault(layer, arrays)
        return super().run(layer, *arrays)

    def layer_graphs(self) -> Files:
        """They are not quantised, being a few hundredths of the work."""
        return {
            f"{layer}.onnx": _traced(
                deepcopy(self.heads.get_submodule(layer)).cpu(), _by_place(arrays), {}, 1
            )
            for layer, arrays in self.calls.items()
        }


def encoder_graphs(
    network: TorchNetwork,
    inputs: Mapping[nn.Module, Inputs] | None = None,
    blocks: bool = False,
    loose: bool = False,
) -> Files:
    """Quantised, if its layers' typical `inputs` are given. With `blocks`, it reads passages or prompts too."""
    if inputs is not None and not network.encoder.packs:
        encoder_graphs(network)  # for its check: in a family that is not tested, rounding could hide a fault
    module = _OneExample(network, blocks, torch.float32 if inputs is None else torch.float16).eval()

    def product(places: list[int]) -> Product:
        layers = [module.linears[place] for place in places]
        return product_of(layers, None if inputs is None else inputs[layers[0]])

    weights = {f"weights{place}": own.weight.detach().cpu().T for place, own in enumerate(module.linears)}
    arrays = module.inputs(7)
    table = module.table.numpy().data.cast("B")
    try:
        traced = _traced(module, _by_place(arrays), {WORD_TABLE: module.table, **weights}, len(arrays) - 3)
        stages = list(assembled(traced, list(weights), product, network.encoder.packs))
        graph = Graph(stages, table)
    except Exception as error:  # torch, onnx and onnxruntime each have their own kinds
        raise SpanloreError(f"no ONNX graph can be made of this encoder ({type(error).__name__}).") from error
    tolerance = _TOLERANCE if inputs is None else _LOOSE_TOLERANCE if loose else _INT8_TOLERANCE
    _check_vectors(module, graph, tolerance)
    frozen = network if isinstance(network, TorchFrozen) else None
    facts = {
        "positions": network.positions,
        "width": frozen.width if frozen else network.encoder.width,
        "fingerprint": frozen.fingerprint if frozen else "",
        "precision": "float32" if inputs is None else "int8",
    }
    return {f"{ENCODER}-{number:03}.onnx": stage for number, stage in enumerate(stages, 1)} | {
        WORD_TABLE: table,
        TOKENIZER: network.encoder.tokenizer.backend_tokenizer.to_str().encode(),
        FACTS: json.dumps(facts).encode(),
    }


def frozen_graphs(network: TorchFrozen, int8: bool) -> Files:
    """Quantised on fixed texts and in float32, since its vectors are cached under its fingerprint."""
    if not int8:
        return encoder_graphs(network)
    plain = TorchFrozen(network.encoder.copy(), "float32")
    texts = [*SAMPLE_TEXTS, *(part for text in SAMPLE_TEXTS for part in text.split(" ")[::2])]
    with noting_inputs(plain.encoder) as inputs:
        plain.read([_block(plain.tokenizer.sentence(text, plain.positions))] for text in texts)
    return encoder_graphs(plain, inputs)


class _StandIn(nn.Module):
    """For a linear layer or the word table. While tracing, its weights are `given` as an input of the graph.

    That spares copying and writing them several times over, which would be most of the time.
    """

    def __init__(self, layer: nn.Linear | nn.Embedding, given: list[Tensor], place: int) -> None:
        super().__init__()
        self._given, self._place, self._looks_up = given, place, isinstance(layer, nn.Embedding)
        self.weight, bias = layer.weight.detach().cpu(), getattr(layer, "bias", None)
        self.bias = None if bias is None else bias.detach().cpu()

    def forward(self, input: Tensor) -> Tensor:
        if self._looks_up:
            return nn.functional.embedding(input, self._given[0] if self._given else self.weight).float()
        if self._given:
            return input @ self._given[self._place]  # its bias comes with its weights
        return nn.functional.linear(input, self.weight, self.bias)


class _OneExample(nn.Module):
    def __init__(self, network: TorchNetwork, blocks: bool, table_type: torch.dtype) -> None:
        super().__init__()
        source, self._given = network.encoder, list[Tensor]()
        words = source.model.get_input_embeddings()
        self.linears = [layer for layer in source.modules() if isinstance(layer, nn.Linear)]
        self.table = words.weight.detach().to("cpu", table_type)
        stand_ins = {id(own): _StandIn(own, self._given, at) for at, own in enumerate([words, *self.linears])}
        self.encoder = deepcopy(source, {**stand_ins, id(source.tokenizer): source.tokenizer}).cpu()
        self.types = None if network.types is None else network.types.detach().cpu()
        self._visible = partial(visible, one_way=network.one_way) if blocks else lambda _: None
        self._with_input, self._keeps = isinstance(network, TorchKeys), network.one_way
        self._blocks, self._positions = blocks, network.positions
        self._sample = network.tokenizer.sentence(" ".join(SAMPLE_TEXTS), network.positions)

    def forward(self, *arrays: Tensor) -> list[Tensor]:
        """As it is traced: the word table and the weights come last."""
        weights = 1 + len(self.linears)
        self._given += arrays[-weights:]
        try:
            return self.outputs(*arrays[:-weights])
        finally:
            self._given.clear()

    def outputs(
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
    def inputs(self, length: int) -> list[NDArray[Any]]:
        """For `outputs`: about so many subwords, and a block and a past if it takes them."""
        first, *words, last = self._sample
        body = islice(cycle(words), min(length, self._positions - 5) - 2)
        arrays = encoder_inputs([_block([first, *body, last]), *[_block(words[:5])] * self._blocks])
        if not self._keeps:
            return arrays
        _, *past = self.outputs(*map(torch.from_numpy, encoder_inputs([_block([first, *words[:3]])])))
        return [*arrays, *(own.contiguous().numpy() for own in past)]


def _block(ids: list[int]) -> Block:
    return Block(ids, [0] * len(ids))


def _by_place(arrays: Iterable[NDArray[Any]]) -> dict[str, Tensor]:
    return {f"input{place}": torch.from_numpy(array) for place, array in enumerate(arrays)}


def _traced(
    module: nn.Module, free: Mapping[str, Tensor], fixed: Mapping[str, Tensor], outputs: int
) -> bytes:
    """The `free` inputs may have any size, but keys and values, which alone have four axes, vary in one."""
    axes = {name: [2] if own.ndim == 4 else range(own.ndim) for name, own in free.items()}
    export = partial(
        torch.onnx.export,
        module.eval(),
        (*free.values(), *fixed.values()),
        input_names=[*free, *fixed],
        output_names=[f"output{place}" for place in range(outputs)],
        opset_version=_OPSET,
    )
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        try:  # the tracing exporter is deprecated, but takes seconds where its successor takes minutes
            named = {name: {axis: f"{name}_{axis}" for axis in own} for name, own in axes.items()}
            export(file := io.BytesIO(), dynamic_axes=named, dynamo=False)  # type: ignore[arg-type]
            return file.getvalue()
        except (TypeError, NotImplementedError):
            shapes = [dict.fromkeys(axes.get(name, ()), torch.export.Dim.AUTO) for name in (*free, *fixed)]
            program: Any = export(dynamic_shapes=_like_arguments(module, tuple(shapes)), verbose=False)
            return bytes(program.model_proto.SerializeToString())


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
def _check_vectors(module: _OneExample, graph: Graph, tolerance: float) -> None:
    """Tracing can freeze a length into the graph, which then answers wrongly at others."""
    for arrays in map(module.inputs, _CHECKED_LENGTHS):
        expected = module.outputs(*map(torch.from_numpy, arrays))[0].numpy()
        try:
            difference = float(np.linalg.norm(graph([arrays])[0][0] - expected) / np.linalg.norm(expected))
        except Exception:  # onnxruntime's errors have no common base
            difference = np.inf
        if not difference <= tolerance:
            amount = f"by {difference:.0%}" if np.isfinite(difference) else "wholly"
            raise SpanloreError(
                f"on {len(arrays[0])} subwords, this encoder's graph would differ from it {amount}."
            )
