import torch
from torch import nn

from spanlore.backends.torch.smoothing import smooth


def test_outputs_stay_and_an_outlying_channel_is_tamed():
    torch.manual_seed(0)
    layer, inputs, seen = nn.Linear(8, 3), torch.randn(50, 8), []
    inputs[:, 2] *= 400
    inputs[:, 5] = 0
    before = layer(inputs)
    smooth(layer, lambda: layer(inputs))
    layer.register_forward_pre_hook(lambda _, own: seen.append(own[0].abs().amax(0)))
    assert torch.allclose(layer(inputs), before, atol=1e-4)
    assert seen[0].max() < 30 * seen[0].median()
