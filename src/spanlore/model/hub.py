"""Model folders that live on the Hugging Face Hub."""

import re
from pathlib import Path

from spanlore.core.errors import SpanloreError
from spanlore.core.output import PathLike
from spanlore.model.classifiers import CONFIGURATION, is_classifier
from spanlore.model.folder import MANIFEST

_REPOSITORY = re.compile(r"[A-Za-z0-9][\w.-]*/[\w.-]+")
_CLASSIFIER_FILES = ["*.json", "*.txt", "*.model", "*.safetensors"]  # and not its weights in other formats


def local_folder(name: PathLike) -> Path:
    """`owner/name` is a repository, unless a folder `owner` is here: a mistyped path should go nowhere."""
    path = Path(name)
    if path.parent.exists() or not _REPOSITORY.fullmatch(path.as_posix()):
        return path
    try:
        return _fetched(path.as_posix())
    except Exception as error:  # the hub client and its HTTP library each have their own kinds
        raise SpanloreError(
            "no such model folder, and no spanlore model or token classifier of that name could be fetched from the "
            f"Hugging Face Hub. Check the path, or the name and the network. ({type(error).__name__})",
            str(name),
        ) from error


def _fetched(repository: str) -> Path:
    """One small file first, before gigabytes of some other kind of model."""
    from huggingface_hub import hf_hub_download, snapshot_download
    from huggingface_hub.errors import HfHubHTTPError, LocalEntryNotFoundError

    try:
        hf_hub_download(repository, MANIFEST)
        return Path(snapshot_download(repository))
    except (HfHubHTTPError, LocalEntryNotFoundError):
        if not is_classifier(Path(hf_hub_download(repository, CONFIGURATION)).parent):
            raise
    place = Path(snapshot_download(repository, allow_patterns=_CLASSIFIER_FILES, ignore_patterns="*/*"))
    if not any(place.glob("*.safetensors")):
        snapshot_download(repository, allow_patterns="pytorch_model*.bin")
    return place
