"""A network's files, held so that it can be saved or opened again when its folder has moved or is gone."""

import json
import os
import weakref
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

from spanlore.core.errors import SpanloreError

ENCODER = "encoder"
FACTS = "network.json"
TOKENIZER = "tokenizer.json"
WORD_TABLE = "words.bin"  # of the type and shape that its graph asks for
FULL_WEIGHTS = "model.safetensors"


class OpenFile:
    """A large file, of which a slice is read when it is asked for."""

    def __init__(self, path: Path) -> None:
        self._path, self._descriptor = path, os.open(path, os.O_RDONLY)
        weakref.finalize(self, os.close, self._descriptor)
        self._opened = self._state()

    def __getitem__(self, part: slice) -> memoryview:
        start, end, _ = part.indices(self._opened[0])
        content, done = np.empty(end - start, np.uint8).data, 0
        while count := os.preadv(self._descriptor, [content[done : done + (1 << 30)]], start + done):
            done += count
        if self._state() != self._opened:
            raise SpanloreError("has changed since the model was loaded. Load it again.", str(self._path))
        return content

    def _state(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns


Content = bytes | memoryview | OpenFile  # `[:]` gives the bytes of any
Files = Mapping[str, Content]  # by path within a folder


def read_files(folder: Path, names: Iterable[str] | None = None) -> Files:
    """Those `names`, or else all."""
    if names is None:
        names = (file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    return {name: _content(folder / name) for name in names}


def write_files(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content[:])


def tensor_in(safetensors: Content, name: str) -> bytes | memoryview:
    """The safetensors library reads only a path, or all tensors."""
    header = 8 + int.from_bytes(safetensors[:8], "little")
    start, end = json.loads(bytes(safetensors[8:header]))[name]["data_offsets"]
    return safetensors[header + start : header + end]


def _content(file: Path) -> Content:
    if file.name == FULL_WEIGHTS and os.name == "posix":  # on Windows, an open file would pin its folder
        return OpenFile(file)
    # numpy asks for huge pages, which fill sooner.
    return np.fromfile(file, np.uint8).data if file.name == WORD_TABLE else file.read_bytes()
