"""Model folders that live on the Hugging Face Hub."""

import re
from pathlib import Path

from spanlore.core.errors import SpanloreError
from spanlore.core.output import PathLike

_REPOSITORY = re.compile(r"[A-Za-z0-9][\w.-]*/[\w.-]+")


def local_folder(name: PathLike) -> Path:
    """`owner/name` is a repository, unless a folder `owner` is here: a mistyped path should go nowhere."""
    path = Path(name)
    if path.parent.exists() or not _REPOSITORY.fullmatch(path.as_posix()):
        return path
    from huggingface_hub import hf_hub_download, snapshot_download

    from spanlore.model.folder import MANIFEST

    try:
        hf_hub_download(path.as_posix(), MANIFEST)  # before gigabytes of some other kind of model
        return Path(snapshot_download(path.as_posix()))
    except Exception as error:  # the hub client and its HTTP library each have their own kinds
        raise SpanloreError(
            "no such model folder, and no spanlore model of that name could be fetched from the Hugging Face Hub. "
            f"Check the path, or the name and the network. ({type(error).__name__})",
            str(name),
        ) from error
