"""A job in parts. A part is named after its documents and the task, and its result appears whole or not at all.

So a resumed job, or a worker that repeats a lost one's work, can neither lose nor double a document, and a
changed input or model is never answered from old results.
"""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.output import replacing, scratch_beside
from spanlore.core.progress import Progress
from spanlore.formats.jsonl import from_record, to_record
from spanlore.model import folder
from spanlore.model.classifiers import identity_of, is_classifier
from spanlore.model.extractor import Extractor, calibration_notice, load
from spanlore.model.hub import local_folder
from spanlore.model.model import batches

_MARK, _LOCK = "spanlore-job", "lock"
_PART = re.compile(r"[0-9a-f]{32}\.(jsonl|waiting)")


@dataclass(frozen=True)
class Task:
    """A model, the keywords of `load`, and those of `extract_many` for the least scores."""

    model: Path
    options: dict[str, Any]
    least: dict[str, Any] = field(default_factory=dict)

    def open(self) -> Extractor:
        model = load(self.model, **self.options)
        if message := calibration_notice(model):
            model.notices.add("uncalibrated", message)
        return model

    def fingerprint(self) -> str:
        place = local_folder(self.model)
        files = [self.options.get(name) for name in ("kb", "labels", "cues")] + list(place.glob("*.jsonl"))
        if not files[0] and not is_classifier(place):
            files[0] = folder.read_manifest(place, verify=False).knowledge_base_for(place)
        states = [(file.stat().st_size, file.stat().st_mtime_ns) for file in files if file and file.exists()]
        return ascii((identity_of(place), self.options, self.least, states))


class Parts:
    def __init__(self, place: Path, task: Task) -> None:
        self.folder, self.task, self._fingerprint = place, task, task.fingerprint()

    def split(self, documents: Iterable[Document]) -> Iterator[tuple[str, list[Document]]]:
        for part in filter(None, batches(documents)):
            yield hashlib.sha256(f"{self._fingerprint}{_lines(part)}".encode()).hexdigest()[:32], part

    def is_done(self, name: str) -> bool:
        return (self.folder / f"{name}.jsonl").exists()

    def compute_here(self, documents: Iterable[Document], notices: Notices, progress: Progress) -> list[str]:
        """The names of all parts, in order."""
        model, names = self.task.open(), []
        notices.extend(model.notices)
        for name, part in self.split(documents):
            names.append(name)
            if not self.is_done(name):
                self.compute(name, part, model)
            progress.advance(count=len(part))
        return names

    def compute(self, name: str, part: list[Document], model: Extractor) -> None:
        self._save(f"{name}.jsonl", model.extract_many(part, **self.task.least))

    def stage(self, name: str, part: list[Document]) -> None:
        """For a worker in another process."""
        self._save(f"{name}.waiting", part)

    def staged(self, name: str) -> list[Document]:
        return list(self._load(f"{name}.waiting"))

    def results(self, name: str) -> Iterator[Document]:
        return self._load(f"{name}.jsonl")

    def _save(self, file: str, documents: Iterable[Document]) -> None:
        with replacing(self.folder / file, tidy=False) as draft:  # tidied once, at the end
            draft.write_text(_lines(documents), encoding="ascii")

    def _load(self, file: str) -> Iterator[Document]:
        for origin, record, extra in map(json.loads, (self.folder / file).read_bytes().splitlines()):
            yield replace(from_record(record, origin, Notices()), extra=extra)


@contextmanager
def parts_beside(output: Path, task: Task) -> Iterator[Parts]:
    """In a private folder, which one job uses at a time. If the block fails, only finished parts stay."""
    from filelock import FileLock, Timeout  # slow to import, and printing needs no lock

    place = Path(f"{output.resolve()}.partial")
    if not (place / _MARK).exists():
        if place.exists():
            raise SpanloreError("is in the way of this job's unfinished parts. Move it.", str(place))
        place.mkdir(0o700, parents=True)
        (place / _MARK).touch()
    is_done, is_empty = False, False
    try:
        with FileLock(place / _LOCK, timeout=0):
            try:
                yield Parts(place, task)
                is_done = True
            finally:
                is_empty = _delete_parts(place, finished_too=is_done)
    except Timeout:
        raise SpanloreError(
            "is being written by another job. Wait for it, or choose another name.", str(output)
        ) from None
    finally:
        if is_empty:  # only now, since Windows deletes no file that is locked
            for name in (_LOCK, _MARK):
                (place / name).unlink(missing_ok=True)
            with suppress(OSError):
                place.rmdir()


def _delete_parts(place: Path, finished_too: bool) -> bool:
    """Whether nothing else is there. What the user has put there stays."""
    for file in place.iterdir():
        if _PART.fullmatch(file.name) and (finished_too or file.suffix == ".waiting"):
            file.unlink()
    with suppress(SpanloreError), scratch_beside(place / _MARK):  # which deletes those of killed workers
        pass
    return {file.name for file in place.iterdir()} <= {_LOCK, _MARK}


def _lines(documents: Iterable[Document]) -> str:
    return "".join(json.dumps([d.origin, to_record(replace(d, extra={})), d.extra]) + "\n" for d in documents)
