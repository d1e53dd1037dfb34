import pytest
import torch
from support import FAMILIES
from torch import nn

from spanlore.backends.torch.encoder import Encoder
from spanlore.backends.torch.runner import TorchNetwork
from spanlore.backends.torch.sublayers import SIZES, sublayers
from spanlore.text.windows import Block
from spanlore.training import pruning
from spanlore.training.pruning import Probe, prune

ROWS = torch.randint(5, 100, (40, 20), generator=torch.Generator().manual_seed(0)).tolist()


@pytest.fixture(params=FAMILIES)
def lively(request, encoder_of):
    torch.manual_seed(0)
    encoder = Encoder(str(encoder_of(request.param)))
    for weight in encoder.parameters():
        weight.data.normal_(mean=1 if weight.ndim == 1 else 0, std=0.15)
    return encoder


@torch.no_grad()
@pytest.mark.parametrize("kept", [([1], [3, 9, 40], [], [0]), ([], [], [0, 1], [])])
def test_removing_parts_equals_silencing_them_also_after_saving(lively, kept, tmp_path):
    silenced = lively.copy()
    for ours, theirs, own in zip(sublayers(lively.model), sublayers(silenced.model), kept, strict=True):
        parts = torch.tensor(own, dtype=torch.long)
        columns, weight, bias = ours.features_of(parts), theirs.output.weight, theirs.output.bias
        ours.keep(parts, weight[:, columns], torch.zeros(lively.width) if bias is None else bias.clone())
        weight.mul_(torch.zeros(weight.shape[1]).index_fill(0, columns, 1))
    setattr(lively.model.config, SIZES, list(map(len, kept)))
    lively.save(tmp_path)
    for pruned in (lively, Encoder(str(tmp_path))):
        torch.testing.assert_close(pruned(ROWS[:2]), silenced(ROWS[:2]), atol=1e-4, rtol=0)


def test_pruning_keeps_to_its_budget_and_finds_the_parts_that_matter(lively, monkeypatch):
    """Half of each sublayer is silent."""
    monkeypatch.setattr(pruning, "_OVERHEAD", 0)
    for sublayer in sublayers(lively.model):
        weight = sublayer.output.weight.data
        weight[:, : weight.shape[1] // 2] = 0
    whole, expected = sum(own.weights for own in sublayers(lively.model)), lively(ROWS[:4])
    probes = [Probe(Block(row, [0] * len(row)), torch.randn(len(row), lively.width)) for row in ROWS[4:]]
    prune(TorchNetwork(lively, nn.Module()), probes, 0.51, "float32", show=False)
    assert sum(own.weights for own in sublayers(lively.model)) <= 0.51 * whole
    torch.testing.assert_close(lively(ROWS[:4]), expected, atol=0.02, rtol=0)


def test_the_refit_lets_a_unit_stand_in_for_its_twin(encoder_of, monkeypatch):
    monkeypatch.setattr(
        pruning, "_sizes", lambda effects, *_: {own: 2 if own.attends else 32 for own in effects}
    )
    torch.manual_seed(0)
    encoder = Encoder(str(encoder_of("bert")))
    for layer in encoder.model.encoder.layer:
        twins = layer.intermediate.dense.weight.data.normal_(std=0.3)
        twins[32:] = twins[:32]
        layer.output.dense.weight.data.normal_(std=0.1)
    expected = encoder(ROWS[:4])
    probes = [Probe(Block(row, [0] * len(row)), torch.randn(len(row), encoder.width)) for row in ROWS[4:]]
    prune(TorchNetwork(encoder, nn.Module()), probes, 0.5, "float32", show=False)
    assert (encoder(ROWS[:4]) - expected).norm() < 0.1 * expected.norm()
