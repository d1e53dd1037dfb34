import torch

from spanlore.backends.network import word_vectors
from spanlore.backends.torch.pooling import range_means, word_means


def test_fast_means_equal_plain_ones():
    vectors = torch.randn(2, 9, 4, generator=torch.Generator().manual_seed(0))
    words = word_means(vectors, torch.tensor([[1, 2, 8], [1, 4, 0]]))
    plain = [vectors[0, 1:2].mean(0), vectors[0, 2:8].mean(0), vectors[1, 1:4].mean(0)]
    torch.testing.assert_close(words.flatten(0, 1), torch.stack([*plain, torch.zeros(4)]))
    torch.testing.assert_close(word_vectors(vectors[0].numpy(), [1, 2, 8]), torch.stack(plain[:2]).numpy())
    ranges = range_means(vectors[0], torch.tensor([1, 2, 4]), torch.tensor([2, 8, 4]))
    torch.testing.assert_close(ranges, torch.stack([*plain[:2], torch.zeros(4)]))
