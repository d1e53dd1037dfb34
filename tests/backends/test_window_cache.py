import numpy as np

from spanlore.backends import window_cache
from spanlore.backends.network import Reading
from spanlore.text.windows import Block


class Counting:
    def __init__(self):
        self.read_ids = []

    def read(self, examples):
        for (block,) in examples:
            self.read_ids.append(block.ids[0])
            yield np.full((1, 4), block.ids[0], np.float32)

    def read_keeping(self, inputs):
        return (Reading(own, next(self.read([[own]])), [np.zeros(4, np.float32)]) for own in inputs)


def read(windows, *ids):
    assert [own[0, 0] for own in windows.read([Block([own], [0]) for own in ids])] == list(ids)


def test_a_window_is_read_once_a_batch_and_in_two_batches_at_most():
    windows = window_cache.WindowCache(network := Counting())
    for batch in ([1, 7, 7], [7, 2], [3, 7, 7]):
        read(windows, *batch)
    assert network.read_ids == [1, 7, 7, 2, 3]


def test_the_least_recently_used_window_makes_room(monkeypatch):
    monkeypatch.setattr(window_cache, "MOST_BYTES", 32)
    windows = window_cache.WindowCache(network := Counting())
    for batch in ([1, 2, 3], [1, 2], [1], [3]):
        read(windows, *batch)
    network.read_ids.clear()
    read(windows, 1, 2, 3)
    assert network.read_ids == [2]


def test_keys_and_values_are_served_and_count_towards_the_limit(monkeypatch):
    monkeypatch.setattr(window_cache, "MOST_BYTES", 32)
    windows = window_cache.WindowCache(network := Counting())
    read(windows, 2)
    for batch in ([1, 2], [1, 2], [1, 2]):
        assert all(own.past for own in windows.read_keeping([Block([own], [0]) for own in batch]))
    assert network.read_ids == [2, 1, 2, 1, 2, 1]


def test_a_remembered_window_gives_the_result_of_a_fresh_one(model):
    texts = ["Omar Selby moved to Bergen. Kind regards, Ines."] * 2
    results = [own for _ in range(3) for own in model.extract_many(texts)]
    assert len({tuple((e.span, e.label, e.score) for e in own.entities) for own in results}) == 1
