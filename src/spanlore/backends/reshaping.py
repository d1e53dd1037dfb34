"""Tracing works out the shape of each layer's heads anew at every run, which costs a short input 3% of its time."""

import numpy as np
from onnx import GraphProto, NodeProto, numpy_helper


def fix_reshapes(graph: GraphProto) -> None:
    """A reshape that keeps its leading axes gets a constant shape, in which 0 stands for those."""
    makers = {name: node for node in graph.node for name in node.output}

    def values(name: str) -> list[int] | None:
        if name not in makers or makers[name].op_type != "Constant":
            return None
        return list(numpy_helper.to_array(makers[name].attribute[0].t).flat)

    def source(name: str, kind: str) -> NodeProto | None:
        return node if (node := makers.get(name)) and node.op_type == kind else None

    def sizes(name: str, axis: int) -> list[int] | None:
        wrapped = source(name, "Unsqueeze")
        picked = wrapped and source(wrapped.input[0], "Gather")
        return [0] if picked and values(picked.input[1]) == [axis] else values(name)

    for node in graph.node:
        if node.op_type == "Reshape" and (joined := source(node.input[1], "Concat")):
            parts = [sizes(name, axis) for axis, name in enumerate(joined.input)]
            if all(part and len(part) == 1 for part in parts):
                node.input[1] = f"{node.output[0]} shape"
                graph.initializer.append(
                    numpy_helper.from_array(np.array(parts, np.int64)[:, 0], node.input[1])
                )
