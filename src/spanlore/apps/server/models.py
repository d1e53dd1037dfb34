"""The model in use: the one that `serve` was given, or one that was taught or trained since."""

import hashlib
import secrets
import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path
from typing import IO, Any
from zipfile import ZipFile

from spanlore.apps.server.reviews import Reviews, history, labels
from spanlore.apps.server.reviews.history import ModelVersion
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.labels import LabelMeaning
from spanlore.formats.labelled.reviews.adding import COREFERENCE, add_forms, add_labels
from spanlore.model import folder
from spanlore.model.classifiers import identity_of
from spanlore.model.extractor import Extractor, load, model_of
from spanlore.model.hub import local_folder

KEPT = 5  # folders of each kind, since each holds an encoder


class Models:
    """A model's number is `None` for the given one, which is never changed."""

    def __init__(self, given: Path | None, options: dict[str, Any], reviews: Reviews) -> None:
        self.given, self.options, self._reviews = given, dict(options), reviews
        self._start = "none" if given is None else _version(local_folder(given))
        self._kept_in = f"{reviews.path.stem}.models"
        self.switching = threading.RLock()
        self.number: int | None = None
        self.learnt = 0  # how many sentences were checked when the model in use was made
        self.kb: Path | None = options.get("kb") or None  # where term lists go
        self.in_use, self.version = self.open(None), self._start
        if self.kb is None and options.get("kb") is not False:
            store = model_of(self.in_use).store if self.in_use else None
            self.kb = store.path if store else reviews.knowledge_path
            self.in_use = self.open(None) if self.knowledge and not store else self.in_use

    def resume(self, notices: Notices) -> None:
        """Go on with the model that was in use."""
        for number, entry in self.entries().items():
            if entry.in_use and self.exists(entry):
                self.use(number)
                notices.add(
                    "taught", f"Using {self._folder(entry.folder)}, which was {entry.kind} in the workbench."
                )
            elif entry.in_use:
                notices.add("gone", f"{self._folder(entry.folder)} is gone, so it is not used.")
        self._add_model_labels()

    def entries(self) -> dict[int, ModelVersion]:
        with self._reviews.reading() as db:
            return history.entries(db, self._start)

    def exists(self, entry: ModelVersion) -> bool:
        return (self._folder(entry.folder) / folder.MANIFEST).exists()

    @property
    def knowledge(self) -> Path | None:
        return self.kb if self.kb and self.kb.exists() else None

    @property
    def base(self) -> int | None:
        """Teaching always starts from a model that was not taught here, so that what is taken back is unlearnt."""
        entry = self.entries().get(self.number or 0)
        return entry.base if entry and entry.kind == "taught" else self.number

    def path(self, number: int | None) -> Path | None:
        return self.given if number is None else self._kept(number)

    def _kept(self, number: int) -> Path:
        if (entry := self.entries().get(number)) is None or not self.exists(entry):
            raise SpanloreError(f"Model {number} is no longer kept.")
        return self._folder(entry.folder)

    def open(self, number: int | None) -> Extractor | None:
        return None if (path := self.path(number)) is None else self.opened_at(path)

    def opened_at(self, path: Path) -> Extractor:
        options: dict[str, Any] = self.options | {"kb": self.knowledge or self.options.get("kb")}
        return load(path, **options)

    def use(self, number: int | None) -> None:
        with self.switching:
            path, model = self.path(number), self.open(number)
            with self._reviews.writing() as db:
                history.choose(db, self._start, number)
            self.in_use, self.number = model, number
            self.learnt = (number and self.entries()[number].checked) or 0
            self.version = _version(path) if path and number else self._start
            self._add_model_labels()

    def adopt(self, saved: Path, entry: ModelVersion) -> None:
        """Move a saved model in and use it, and delete the oldest that no other starts from."""
        name = f"{self._kept_in}/{secrets.token_hex(4)}"
        self._folder(self._kept_in).mkdir(0o700, exist_ok=True)  # the models hold the checked sentences
        shutil.move(saved, self._folder(name))
        with self._reviews.writing() as db:
            number = history.add(db, self._start, entry._replace(folder=name))
        self.use(number)
        for old in [n for n, other in self.entries().items() if other.kind == entry.kind][:-KEPT]:
            if old in self.deletable():
                self.delete(old)

    def deletable(self) -> set[int]:
        """Those that were made here, are not in use, and that no other starts from."""
        kept = {number: entry for number, entry in self.entries().items() if self.exists(entry)}
        needed = {self.number, *(entry.base for entry in kept.values())}
        return {
            n for n, entry in kept.items() if n not in needed and entry.folder.startswith(f"{self._kept_in}/")
        }

    def delete(self, number: int) -> None:
        with self.switching:
            if number not in self.deletable():
                raise SpanloreError(f"Model {number} is in use, or another starts from it.")
            folder.remove(self._folder(self.entries()[number].folder))

    def archive(self, number: int, out: IO[bytes]) -> None:
        """A zip file of the model, and of the term lists that were uploaded, which it finds beside itself."""
        with self._reviews.scratch() as scratch, ZipFile(out, "w") as archive:
            options, uploaded = dict(self.options), self._reviews.knowledge_path
            if self.knowledge == uploaded:
                options["kb"] = scratch / "terms.kb"
                with closing(sqlite3.connect(uploaded)) as db:
                    db.execute("VACUUM INTO ?", (str(options["kb"]),))
            load(self._kept(number), **options).save(scratch / "model")
            for file in sorted(scratch.rglob("*")):
                if not file.name.startswith("."):
                    archive.write(file, file.relative_to(scratch))

    @property
    def awaits_labels(self) -> bool:
        """The labels of a base's corpora are of no use on the page."""
        return (
            self.in_use is not None and _takes_labels(self.in_use) and not self.page_labels_for(self.in_use)
        )

    def page_labels_for(self, model: Extractor) -> dict[str, LabelMeaning]:
        """A base is asked for the page's labels, by their words and descriptions."""
        if not _takes_labels(model):
            return {}
        with self._reviews.reading() as db:
            return labels.meanings(db)

    def with_page_labels(self, model: Extractor) -> Extractor:
        asked = self.page_labels_for(model)
        return Extractor(model_of(model).asked_for(asked), Notices()) if asked else model

    def _add_model_labels(self) -> None:
        if self.in_use is None or _takes_labels(self.in_use):
            return
        inventory = model_of(self.in_use).inventory
        with self._reviews.writing() as db:
            add_labels(db, "entities", inventory.labels)
            add_labels(db, "relations", inventory.relation_labels)
            add_labels(db, "mentions", [COREFERENCE] * inventory.coreference)
            add_forms(db, inventory.record_roles)

    def _folder(self, name: str) -> Path:
        return self._reviews.path.parent / name


def _takes_labels(extractor: Extractor) -> bool:
    model = model_of(extractor)
    return model.provenance.is_base and model.inventory.worded and not model.is_exported


def _version(model: Path) -> str:
    manifest = model / folder.MANIFEST
    content = manifest.read_bytes() if manifest.is_file() else identity_of(model).encode()
    return hashlib.sha256(content).hexdigest()[:8]
