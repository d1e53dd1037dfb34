"""An encoder that never learns, by its name. Its int8 graphs are cached, so that only its first use needs torch."""

import hashlib
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from spanlore.backends.gpu import has_gpu
from spanlore.backends.network import FrozenNetwork
from spanlore.core.errors import SpanloreError
from spanlore.core.output import replacing


def frozen_network(name: str, precision: str, cache: Path) -> FrozenNetwork:
    """On torch if a `precision` is chosen, a GPU is present, or the graphs would differ from the encoder."""
    from spanlore.backends.onnx import OnnxNetwork

    in_int8, file = precision == "auto" and not has_gpu(), cache / f"graphs-1-{_identity(name)}.zip"
    if in_int8:
        with suppress(OSError, BadZipFile), ZipFile(file) as archive:  # which has checksums
            return OnnxNetwork({own: archive.read(own) for own in archive.namelist()})
    from spanlore.backends.torch.encoder import Encoder
    from spanlore.backends.torch.runner import TorchFrozen
    from spanlore.backends.torch.tracing import frozen_graphs

    network = TorchFrozen(Encoder(name), precision)
    try:
        graphs = frozen_graphs(network, int8=True) if in_int8 else None
    except SpanloreError:
        graphs = None
    if graphs is None:
        return network
    with suppress(OSError, SpanloreError), replacing(file) as draft, ZipFile(draft, "w") as archive:
        for own, content in graphs.items():
            archive.writestr(own, content[:])
    return OnnxNetwork(graphs)


def _identity(name: str) -> str:
    """A folder's encoder is another once its files change."""
    files = sorted(filter(Path.is_file, Path(name).resolve().glob("*")))
    states = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return hashlib.sha256(ascii(states or name).encode()).hexdigest()[:16]
