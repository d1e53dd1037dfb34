"""The model folder: a versioned manifest, and the files that it vouches for."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationError
from zlib_ng import zlib_ng

from spanlore.core.errors import SpanloreError
from spanlore.core.output import check_free, check_writable, replacing

FORMAT_VERSION = 2
MANIFEST = "spanlore.json"
ENCODER = "encoder"
HEADS = "heads.safetensors"
KEY_ENCODER = "key-encoder"
GRAPHS = "onnx"
KEY_GRAPHS = "key-onnx"
SENTENCE_ENCODER = "sentence-encoder"
SENTENCE_GRAPHS = "sentence-onnx"
TEACHER = "teacher"
CARD = "README.md"
EXAMPLES = "examples.jsonl"
CORRECTIONS = "corrections.jsonl"
PRETRAINING_NAMES = "pretraining-names.json"
# Users may edit the card, and delete the rest to share a model without their data.
_OPTIONAL = (CARD, EXAMPLES, CORRECTIONS, PRETRAINING_NAMES)
NO_MODEL = (
    "The model comes first: a folder that `spanlore train -o` wrote, or a token classifier such as "
    "dslim/bert-base-NER. Without one, `spanlore draft` labels text from a term list, patterns or a language model."
)
_TEXT = (".json", ".txt", ".jinja")


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    method: str
    runtime: Literal["torch", "onnx"] = "torch"
    settings: dict[str, Any]
    inventory: dict[str, Any]
    is_base: bool = False
    is_cascade: bool = False
    knowledge_base: Path | None = None
    knowledge_base_from_here: str | None = None
    calibration: dict[str, tuple[float, float]] = {}
    measurements: dict[str, Any] = {}
    checksums: dict[str, int] = {}

    def knowledge_base_for(self, folder: Path) -> Path | None:
        """The one that moved with the folder, or else the one where it was."""
        beside = self.knowledge_base_from_here and (folder / self.knowledge_base_from_here).resolve()
        return (
            beside if beside and beside.is_file() else self.knowledge_base and self.knowledge_base.absolute()
        )


def check_target(folder: Path, overwrite: bool) -> None:
    """Only an empty folder, or with `overwrite` a model, is ever replaced."""
    check_writable(folder)
    if folder.is_dir() and not any(folder.iterdir()):
        return
    if folder.exists() and not (folder / MANIFEST).is_file():
        raise SpanloreError("already exists, and is not a model. Choose another name.", str(folder))
    check_free(folder, overwrite)


@contextmanager
def writing(folder: Path, manifest: Manifest, overwrite: bool) -> Iterator[Path]:
    """Yield an empty folder to fill, which becomes `folder` once it is whole."""
    check_target(folder, overwrite)
    with replacing(folder) as draft:
        draft.mkdir()
        try:
            yield draft
        except SpanloreError:
            raise
        except Exception as error:  # safetensors and tokenizers report a full disk in their own kinds
            raise OSError(str(error)) from error
        files = sorted(file for file in draft.rglob("*") if file.is_file() and file.name not in _OPTIONAL)
        manifest.checksums = {file.relative_to(draft).as_posix(): _checksum(file) for file in files}
        (draft / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        for file in files:  # safetensors makes its files private
            file.chmod((draft / MANIFEST).stat().st_mode)


def read_manifest(folder: Path, verify: bool = True) -> Manifest:
    if not (folder / MANIFEST).is_file():
        found = f"has no {MANIFEST}, so it is not a model" if folder.exists() else "no such model folder"
        raise SpanloreError(f"{found}. {NO_MODEL}", str(folder))
    try:
        stored = json.loads((folder / MANIFEST).read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise SpanloreError(
                f"was saved by a newer spanlore, in format version {stored['format_version']}; "
                f"this one reads up to {FORMAT_VERSION}. Upgrade spanlore.",
                str(folder),
            )
        manifest = Manifest.model_validate(stored)
    except (ValidationError, ValueError, KeyError, TypeError) as error:
        raise damaged(folder, f"{MANIFEST} is not a valid manifest") from error
    for name, checksum in manifest.checksums.items() if verify else ():
        if not (folder / name).is_file():
            raise damaged(folder, f"{name} is missing")
        if _checksum(folder / name) != checksum and checksum not in _under_other_line_ends(folder / name):
            raise damaged(folder, f"{name} has changed since it was saved")
    return manifest


def damaged(folder: Path, fault: str) -> SpanloreError:
    return SpanloreError(f"the model is damaged: {fault}. Copy the folder again, or train anew.", str(folder))


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as content:
        while block := content.read(1 << 18):
            checksum = zlib_ng.crc32(block, checksum)  # many times as fast as zlib
    return checksum


def _under_other_line_ends(file: Path) -> list[int]:
    """The checksums that a text file had if version control has changed its line ends."""
    lines = file.read_bytes().replace(b"\r\n", b"\n") if file.suffix in _TEXT else None
    return [] if lines is None else [zlib_ng.crc32(lines.replace(b"\n", end)) for end in (b"\n", b"\r\n")]
