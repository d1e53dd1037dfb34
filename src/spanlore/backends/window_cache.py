"""Windows that keep coming back, as signatures and disclaimers do, need the encoder no more."""

import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence

from spanlore.backends.network import Network, Reading, Vectors
from spanlore.text.windows import Block

MOST_BYTES = 32 << 20
_MOST_SEEN = 50_000
Key = tuple[int, ...]


class WindowCache:
    """A window is kept when it comes in a second batch, so text that never recurs takes no room."""

    def __init__(self, network: Network) -> None:
        self._network, self._lock = network, threading.Lock()
        self._seen: set[int] = set()
        self._kept = OrderedDict[Key, Reading]()  # the least recently used first
        self._bytes = 0

    def read(self, inputs: Sequence[Block]) -> Iterator[Vectors]:
        """`Network.read`, for inputs that have no passages."""
        return (reading.vectors for reading in self._readings(inputs, keeping=False))

    def read_keeping(self, inputs: Sequence[Block]) -> Iterator[Reading]:
        return self._readings(inputs, keeping=True)

    def _readings(self, inputs: Sequence[Block], keeping: bool) -> Iterator[Reading]:
        keys = [(keeping, *block.ids, *block.types) for block in inputs]
        with self._lock:
            found = {key: self._kept[key] for key in keys if key in self._kept}
            for key in found:
                self._kept.move_to_end(key)
        missing = list(
            {key: block for key, block in zip(keys, inputs, strict=True) if key not in found}.values()
        )
        fresh = iter(
            self._network.read_keeping(missing)
            if keeping
            else map(Reading, missing, self._network.read([block] for block in missing))
        )
        last = {key: at for at, key in enumerate(keys)}
        for at, key in enumerate(keys):
            if key not in found:
                found[key] = next(fresh)
                self._note(key, found[key])
            yield found.pop(key) if at == last[key] else found[key]

    def _note(self, key: Key, reading: Reading) -> None:
        with self._lock:
            if hash(key) in self._seen and key not in self._kept and reading.nbytes <= MOST_BYTES:
                self._kept[key] = reading._replace(vectors=reading.vectors.copy())  # a view holds its batch
                self._bytes += reading.nbytes
            while self._bytes > MOST_BYTES:
                self._bytes -= self._kept.popitem(last=False)[1].nbytes
            if len(self._seen) >= _MOST_SEEN:
                self._seen.clear()
            self._seen.add(hash(key))
