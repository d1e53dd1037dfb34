import numpy as np
import pytest
import torch
from torch import nn

from spanlore.backends.torch.quantising import noting_inputs, product_of


def quantised(layer, inputs):
    with noting_inputs(layer) as noted:
        layer(inputs)
    return product_of([layer], noted[layer])


@torch.no_grad()
def test_outputs_stay_and_an_outlying_channel_is_tamed():
    torch.manual_seed(0)
    layer, inputs = nn.Linear(8, 3), torch.randn(50, 8)
    inputs[:, 2] *= 400
    inputs[:, 5] = layer.weight[:, 6] = 0
    product, expected = quantised(layer, inputs), layer(inputs).numpy()
    smoothed = inputs.numpy() * product.factors
    found = smoothed @ (product.weights * product.scales) + product.bias
    assert np.abs(found - expected).max() < 0.01 * np.abs(expected).max()
    np.testing.assert_allclose(found.mean(0), expected.mean(0), atol=1e-3)
    assert np.abs(smoothed).max() < 30 * np.median(np.abs(smoothed).max(0))


@pytest.mark.parametrize("width", [64, 63])
def test_no_pair_of_products_can_saturate(width):
    torch.manual_seed(0)
    weights = quantised(nn.Linear(width, 2000), torch.randn(9, width)).weights.astype(int)
    assert np.abs(weights).max() > 64
    assert 255 * np.abs(np.add.reduceat(weights, range(0, width, 2))).max() < 2**15
