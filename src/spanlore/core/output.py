"""Outputs are written beside their target and renamed into place, so a failure leaves the old state."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spanlore.core.errors import SpanloreError

PathLike = str | os.PathLike[str]


def check_free(target: Path, overwrite: bool) -> None:
    if target.exists() and not overwrite:
        raise SpanloreError("already exists. Choose another name, or pass --overwrite.", str(target))


def check_writable(target: Path) -> None:
    """For an output that takes long to make, so that the mistake shows before the work."""
    nearest = next(parent for parent in target.resolve().parents if parent.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise SpanloreError(f"cannot be written inside {nearest}. Choose another place.", str(target))


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """Yield a path at which to make a file or folder, and move it to `target` if the block succeeds."""
    try:
        final = target.resolve()
        if final.exists() and not (final.is_file() or final.is_dir()):
            raise SpanloreError("is a device or a pipe. Name a file to write.", str(target))
        final.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".spanlore-", dir=final.parent) as scratch:
            draft = Path(scratch, final.name)
            yield draft
            _move_into_place(draft, final)
    except OSError as error:
        raise SpanloreError(
            f"cannot be written: {error.strerror or error}. Free some space or choose another place.",
            str(target),
        ) from error


def _move_into_place(draft: Path, target: Path) -> None:
    if not (draft.is_dir() and target.is_dir()):
        draft.replace(target)
        return
    # A rename cannot replace a folder. The old one waits outside the scratch folder, where a kill leaves it.
    old = target.rename(target.with_name(f"{target.name}{draft.parent.name}"))
    try:
        draft.rename(target)
    except BaseException:
        old.rename(target)
        raise
    shutil.rmtree(old)
