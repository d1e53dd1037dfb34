import onnx
import pytest
from support import FAMILIES

from spanlore.backends.torch.tracing import encoder_graphs


@pytest.mark.parametrize("family", FAMILIES)
def test_no_layer_works_out_the_shape_of_its_heads(family, train, encoder_of):
    """`encoder_graphs` itself checks the graph against torch, at three lengths."""
    files = encoder_graphs(train(encoder=encoder_of(family), epochs=1)._model.method.network)
    graphs = [onnx.load_from_string(files[name]).graph for name in files if name.endswith(".onnx")]
    constants = {tensor.name for graph in graphs for tensor in graph.initializer}
    shapes = [node.input[1] for graph in graphs for node in graph.node if node.op_type == "Reshape"]
    assert shapes
    assert [shape for shape in shapes if shape not in constants] == []
