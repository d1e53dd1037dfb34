import numpy as np
import pytest
import torch
from support import FAMILIES

from spanlore.backends import assembling
from spanlore.backends import network as protocol
from spanlore.backends.onnx import OnnxNetwork
from spanlore.backends.torch.blocks import BlockReader, encoded
from spanlore.backends.torch.encoder import Encoder
from spanlore.backends.torch.packing import Visibility, visible
from spanlore.backends.torch.runner import TorchNetwork
from spanlore.backends.torch.tracing import encoder_graphs
from spanlore.text.windows import Block


def block(length, places=()):
    return Block(torch.randint(5, 90, (length,)).tolist(), torch.randint(3, (length,)).tolist(), places)


@torch.no_grad()
def under_one_mask(network, example):
    ids, kinds, positions, blocks = map(torch.from_numpy, protocol.encoder_inputs(example))
    return encoded(network.encoder, ids, kinds, network.types, Visibility(positions, visible(blocks, True)))


@pytest.mark.parametrize("family", FAMILIES)
def test_blocks_behind_a_kept_input_equal_those_read_with_it(encoder_of, family, monkeypatch):
    monkeypatch.setattr(protocol, "_SUBWORDS_BEHIND_AT_ONCE", 10)
    monkeypatch.setattr(assembling, "_STAGE_BYTES", 1)
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    torch.manual_seed(0)
    encoder = Encoder(str(encoder_of(family)))
    network = TorchNetwork(encoder, torch.nn.Module(), BlockReader(encoder, 3), one_way=True)
    for weight in (*encoder.parameters(), network.types):  # or attention would hardly matter
        weight.data.normal_(std=0.4)
    remembering = TorchNetwork(encoder, network.heads, network.reader, one_way=True)
    remembering.memory = {}
    examples = [[block(30), block(4), block(3, (2, 3, 29)), block(12), block(1)], [block(3), block(5)]] * 3
    expected = [under_one_mask(network, example).numpy() for example in examples]
    for side in (network, remembering, OnnxNetwork(encoder_graphs(network, blocks=True))):
        readings = list(side.read_keeping(example[0] for example in examples))
        behind = side.read_behind((own, example[1:]) for own, example in zip(readings, examples, strict=True))
        for reading, rest, whole, plain in zip(readings, behind, side.read(examples), expected, strict=True):
            np.testing.assert_allclose(np.concatenate([reading.vectors, rest]), plain, atol=1e-4)
            np.testing.assert_allclose(whole, plain, atol=1e-4)
