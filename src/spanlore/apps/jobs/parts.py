"""A job in parts. A part is named after its documents and the task, and its result appears whole or not at all.

So a resumed job, or a worker that repeats a lost one's work, can neither lose nor double a document, and a
changed input or model is never answered from old results.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spanlore.core.document import Document
from spanlore.core.errors import Notices
from spanlore.core.output import replacing
from spanlore.core.progress import Progress
from spanlore.formats.jsonl import from_record, to_record
from spanlore.model import folder
from spanlore.model.classifiers import identity_of, is_classifier
from spanlore.model.extractor import Extractor, load
from spanlore.model.hub import local_folder
from spanlore.model.model import batches


@dataclass(frozen=True)
class Task:
    """A model, the keywords of `load`, and those of `extract_many` for the least scores."""

    model: Path
    options: dict[str, Any]
    least: dict[str, Any] = field(default_factory=dict)

    def open(self) -> Extractor:
        return load(self.model, **self.options)

    def fingerprint(self) -> str:
        place = local_folder(self.model)
        own = (
            None
            if is_classifier(place)
            else folder.read_manifest(place, verify=False).knowledge_base_for(place)
        )
        files = (
            self.options.get("kb") or own,
            self.options.get("labels"),
            self.options.get("cues"),
            *place.glob("*.jsonl"),
        )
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
        with replacing(self.folder / file, tidy=False) as draft:  # the whole folder goes at the end
            draft.write_text(_lines(documents), encoding="ascii")

    def _load(self, file: str) -> Iterator[Document]:
        for origin, record, extra in map(json.loads, (self.folder / file).read_bytes().splitlines()):
            yield replace(from_record(record, origin, Notices()), extra=extra)


def _lines(documents: Iterable[Document]) -> str:
    return "".join(json.dumps([d.origin, to_record(replace(d, extra={})), d.extra]) + "\n" for d in documents)
