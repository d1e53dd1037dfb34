"""A network's files in memory, so that it can be saved or opened again when its folder has moved or changed."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np

Files = Mapping[str, bytes | memoryview]  # by path within a folder

ENCODER = "encoder"
FACTS = "network.json"
TOKENIZER = "tokenizer.json"
WORD_TABLE = "words.bin"  # of the type and shape that its graph asks for


def read_files(folder: Path, names: Iterable[str] | None = None) -> Files:
    """Those `names`, or else all."""
    if names is None:
        names = (file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file())
    return {name: _content(folder / name) for name in names}


def write_files(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def tensor_in(safetensors: bytes | memoryview, name: str) -> memoryview:
    """Without a copy, which the safetensors library would make."""
    header = 8 + int.from_bytes(safetensors[:8], "little")
    start, end = json.loads(bytes(safetensors[8:header]))[name]["data_offsets"]
    return memoryview(safetensors)[header + start : header + end]


def _content(file: Path) -> bytes | memoryview:
    """numpy asks for huge pages, which fill several times as fast. onnxruntime takes only bytes."""
    return np.fromfile(file, np.uint8).data if file.suffix in (".bin", ".safetensors") else file.read_bytes()
