"""The model folder: a versioned manifest, and the files that it vouches for."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError
from zlib_ng import zlib_ng

from spanlore.core.errors import SpanloreError
from spanlore.core.output import check_free, check_writable, replacing
from spanlore.model.location import Location
from spanlore.model.migration import STUDENT, migrated

FORMAT_VERSION = 3
MANIFEST = "spanlore.json"
ENCODER = "encoder"
HEADS = "heads.safetensors"
KEY_ENCODER = "key-encoder"
GRAPHS = "onnx"
KEY_GRAPHS = "key-onnx"
SENTENCE_ENCODER = "sentence-encoder"
SENTENCE_GRAPHS = "sentence-onnx"
CARD = "README.md"
EXAMPLES = "examples.jsonl"
CORRECTIONS = "corrections.jsonl"
PRETRAINING_NAMES = "pretraining-names.json"
SUMMARY = "example-summary.json"
ATTRIBUTES = "attributes.json"
MASKED_CORRECTIONS = "masked-corrections.jsonl"
_TRAINING_TEXT = (EXAMPLES, CORRECTIONS, PRETRAINING_NAMES)  # a model opens without these
NO_MODEL = (
    "The model comes first: a folder that `spanlore train -o` wrote, or a token classifier such as "
    "dslim/bert-base-NER. Without one, `spanlore draft` labels text from a term list, patterns or a language model."
)
_TEXT = (".json", ".txt", ".jinja")


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    method: str
    runtime: Literal["torch", "onnx", "both"] = "torch"
    settings: dict[str, Any]
    inventory: dict[str, Any]
    is_base: bool = False
    knowledge_base: Location | None = None
    calibration: dict[str, tuple[float, float]] = {}
    measurements: dict[str, Any] = {}
    checksums: dict[str, int] = {}
    card_checksum: int | None = None  # the card is the user's once it is edited
    weights_folder: str = Field(default="", exclude=True)

    def knowledge_base_for(self, folder: Path) -> Path | None:
        return self.knowledge_base.file(stored_folder(folder)) if self.knowledge_base else None


def stored_folder(path: Path) -> Path:
    """The folder that holds the model which `path` names."""
    is_student = path.name == STUDENT and not path.exists() and (path.parent / "teacher").is_dir()
    return path.parent if is_student else path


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
    """Yield an empty folder to fill, which becomes `folder` once it is whole. The user's files there stay."""
    check_target(folder, overwrite)
    with replacing(folder, overwrite=overwrite) as draft:
        draft.mkdir()
        try:
            yield draft
        except SpanloreError:
            raise
        except Exception as error:  # safetensors and tokenizers report a full disk in their own kinds
            raise OSError(str(error)) from error
        files = sorted(
            file for file in draft.rglob("*") if file.is_file() and file.name not in _TRAINING_TEXT
        )
        manifest.checksums = {file.relative_to(draft).as_posix(): _checksum(file) for file in files}
        manifest.card_checksum = manifest.checksums.pop(CARD)
        (draft / MANIFEST).write_text(manifest.model_dump_json(indent=2), encoding="utf-8")
        for file in files:  # safetensors makes its files private
            file.chmod((draft / MANIFEST).stat().st_mode)
        if (folder / MANIFEST).is_file():
            _link_users_files(folder, draft)


def remove(folder: Path) -> None:
    """Delete what a model's saving wrote, and the folders that this leaves empty."""
    for path in sorted(_written(folder), reverse=True):
        with suppress(OSError):
            path.rmdir() if path.is_dir() else path.unlink()
    with suppress(OSError):
        folder.rmdir()


def _written(folder: Path) -> set[Path]:
    """The files that belong to the model, with their folders."""
    try:
        manifest = read_manifest(folder, verify=False)
    except SpanloreError:  # with no list to go by, all else may be the user's
        return {folder / name for name in (MANIFEST, *_TRAINING_TEXT)}
    names = [MANIFEST, *_TRAINING_TEXT, *manifest.checksums]
    if (folder / CARD).is_file() and _checksum(folder / CARD) == manifest.card_checksum:
        names.append(CARD)
    paths = {folder / part for name in names for part in (Path(name), *Path(name).parents[:-1])}
    return paths.intersection(folder.rglob("*"))


def _link_users_files(folder: Path, draft: Path) -> None:
    """By hard links, so that a knowledge base which is open stays the same file."""
    written = _written(folder)

    def link(source: str, target: str) -> None:
        if Path(target) == draft / CARD:
            os.unlink(target)
        if not os.path.exists(target):
            try:
                os.link(source, target)
            except OSError:
                shutil.copy2(source, target)

    def models_files(parent: str, names: list[str]) -> list[str]:
        paths = (Path(parent, name) for name in names)
        return [path.name for path in paths if path in written and written.issuperset(path.rglob("*"))]

    shutil.copytree(folder, draft, symlinks=True, ignore=models_files, copy_function=link, dirs_exist_ok=True)


def read_manifest(path: Path, verify: bool = True) -> Manifest:
    folder = stored_folder(path)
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
        if stored["format_version"] < FORMAT_VERSION:
            stored = migrated(stored, folder, as_student=folder != path)
        manifest = Manifest.model_validate(stored)
    except (ValidationError, ValueError, KeyError, TypeError, FileNotFoundError) as error:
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
