"""An encoder is traced without its linear layers' weights. This puts them in, and cuts the graph into stages."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

import onnx
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper

from spanlore.backends.reshaping import fix_reshapes

_STAGE_BYTES = 2 << 20  # at least; a base encoder's stage is then half a layer, which stays in the cache
_CONTRIBUTED = "com.microsoft"


class Product(NamedTuple):
    """Linear layers that share their input, side by side: `(input * factors) @ (weights * scales) + bias`."""

    weights: NDArray[Any]  # [inputs, outputs]
    bias: NDArray[Any]
    sizes: Sequence[int]  # of each layer's output
    factors: NDArray[Any] | None = None  # these two, if the weights are integers
    scales: NDArray[Any] | None = None


def assembled(
    traced: bytes, layers: Sequence[str], product_of: Callable[[list[int]], Product], known_family: bool
) -> Iterator[bytes]:
    """`layers` names the inputs of `traced` that stand for weights. `product_of` is given places in that list."""
    model = onnx.shape_inference.infer_shapes(onnx.load_from_string(traced))
    graph, places = model.graph, {name: place for place, name in enumerate(layers)}
    if known_family:  # another may take a reshape's sizes from a tensor with other axes
        fix_reshapes(graph)
    constants = {tensor.name: tensor for tensor in graph.initializer}
    sharing, maker = defaultdict[str, list[NodeProto]](list), dict[str, str]()
    for node in graph.node:
        maker |= dict.fromkeys(node.output, node.op_type)
        if _multiplies(node, places):
            sharing[node.input[0]].append(node)
    stages, size = [list[NodeProto]()], 0
    for node in _needed(graph):
        if node.op_type == "Constant" and node.attribute[0].name == "value":
            constants[node.output[0]] = numpy_helper.from_array(
                numpy_helper.to_array(node.attribute[0].t), node.output[0]
            )
        elif not _multiplies(node, places):
            stages[-1].append(node)
        elif group := sharing.pop(node.input[0], None):
            if size >= _STAGE_BYTES and maker.get(node.input[0]) == "LayerNormalization":
                stages, size = [*stages, []], 0
            product = product_of([places[own.input[1]] for own in group])
            stages[-1] += _nodes(product, node.input[0], [own.output[0] for own in group], constants)
            size += product.weights.nbytes
    return _models(model, stages, constants)


def _needed(graph: onnx.GraphProto) -> list[NodeProto]:
    wanted, nodes = {value.name for value in graph.output}, []
    for node in reversed(graph.node):
        if not wanted.isdisjoint(node.output):
            wanted.update(_inputs([node]))
            nodes.append(node)
    return nodes[::-1]


def _multiplies(node: NodeProto, layers: Mapping[str, int]) -> bool:
    return node.op_type == "MatMul" and node.input[1] in layers


def _nodes(
    product: Product, source: str, targets: list[str], constants: dict[str, TensorProto]
) -> Iterator[NodeProto]:
    """The input is quantised once for all. One product for all would gain less than splitting its result costs."""

    def constant(name: str, values: NDArray[Any]) -> str:
        constants[name] = numpy_helper.from_array(values, name)
        return name

    smoothed, integers, scale, zero = (f"{source} {role}" for role in ("smoothed", "uint8", "scale", "zero"))
    if product.factors is not None:
        yield helper.make_node("Mul", [source, constant(f"{source} factors", product.factors)], [smoothed])
        yield helper.make_node("DynamicQuantizeLinear", [smoothed], [integers, scale, zero])
    for target, ends in zip(targets, pairwise([0, *accumulate(product.sizes)]), strict=True):
        weights = constant(f"{target} weights", product.weights[:, slice(*ends)])
        bias = constant(f"{target} bias", product.bias[slice(*ends)])
        if product.scales is None:
            yield helper.make_node("MatMul", [source, weights], [f"{target} product"])
            yield helper.make_node("Add", [f"{target} product", bias], [target])
        else:
            scales = constant(f"{target} scales", product.scales[slice(*ends)])
            given = [integers, weights, scale, scales, zero, "", bias]
            yield helper.make_node("MatMulIntegerToFloat", given, [target], domain=_CONTRIBUTED)


def _models(
    whole: onnx.ModelProto, stages: list[list[NodeProto]], constants: Mapping[str, TensorProto]
) -> Iterator[bytes]:
    """A stage takes what it does not make, and gives what a later one takes."""
    graph = whole.graph
    described = {value.name: value for value in (*graph.value_info, *graph.input, *graph.output)}
    made = [{name for node in nodes for name in node.output} for nodes in stages]
    taken = [set(_inputs(nodes)) - own for nodes, own in zip(stages, made, strict=True)]
    wanted = {value.name for value in graph.output}.union(*taken)
    opsets = [*whole.opset_import, helper.make_opsetid(_CONTRIBUTED, 1)]
    for nodes, its_inputs, its_outputs in zip(stages, taken, made, strict=True):
        stage = helper.make_model(
            onnx.GraphProto(name="stage"), opset_imports=opsets, ir_version=whole.ir_version
        )
        stage.graph.node.extend(nodes)
        stage.graph.input.extend(described[name] for name in sorted(its_inputs - constants.keys()))
        stage.graph.output.extend(described[name] for name in sorted(its_outputs & wanted))
        stage.graph.initializer.extend(constants[name] for name in sorted(its_inputs & constants.keys()))
        yield stage.SerializeToString()


def _inputs(nodes: Sequence[NodeProto]) -> Iterator[str]:
    """With those that the branch of a condition takes from around it."""
    for node in nodes:
        yield from filter(None, node.input)
        for branch in (attribute.g for attribute in node.attribute if attribute.HasField("g")):
            own = {value.name for value in (*branch.input, *branch.initializer)}
            yield from set(_inputs(branch.node)) - own - {name for n in branch.node for name in n.output}
