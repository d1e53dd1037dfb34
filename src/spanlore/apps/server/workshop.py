"""What the service holds: a model, the reviews, and the model that has been taught them."""

import hashlib
import threading
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import spanlore
from spanlore.apps.server.batching import Batcher
from spanlore.apps.server.reviews import Reviews
from spanlore.core.document import Document, with_annotated
from spanlore.core.errors import Notices, SpanloreError
from spanlore.methods.drafters.merging import disagreement
from spanlore.model import folder
from spanlore.model.classifiers import identity_of, is_classifier
from spanlore.model.extractor import Extractor, load, model_of
from spanlore.model.hub import local_folder


class Workshop:
    """Teaching always starts from the given model, so an undone decision is unlearnt. That model is never changed."""

    def __init__(self, model: Path | None, options: dict[str, Any], reviews: Path) -> None:
        self.reviews, self.notices = Reviews(reviews), Notices()
        self.reviews.states()
        self._base = self.model = None if model is None else load(model, **options)
        self._base_version = self.version = "none" if model is None else _version(local_folder(model))
        self.taught_folder = reviews.with_name(f"{reviews.stem}-{self._base_version}.model")
        self.queued_labels: set[str] = set()
        self._teaching = threading.Lock()
        self.extract = Batcher(self._extract)
        if self._base:
            self.notices.extend(self._base.notices)
        if self._base and self.taught_folder.exists():
            self.model, self.version = load(self.taught_folder, **options), _version(self.taught_folder)
            self.notices.add("taught", f"Using {self.taught_folder}, which was taught on the review page.")

    @property
    def obstacle_to_teaching(self) -> str | None:
        if self._base is None:
            return f"There is no model yet. Train one: spanlore train {self.reviews.path} -o model"
        if (base := model_of(self._base)).is_exported or base.weights.name != "span":
            return (
                "Only a span model that is not exported can be taught. Export the reviews, and train again."
            )
        return None

    def queue(self, documents: Sequence[Document]) -> None:
        """Of drafts, those on which the sources disagree most come first."""
        self.reviews.add(sorted(documents, key=lambda document: -disagreement(document)))
        self.queued_labels |= {
            label for own in documents if own.drafted_by for label in own.annotated_labels or ()
        }

    def teach(self) -> Extractor:
        """The old model answers requests until the new one is saved."""
        if self._base is None or self.obstacle_to_teaching:
            raise SpanloreError(str(self.obstacle_to_teaching))
        if not (corrections := self.reviews.reviewed()):
            raise SpanloreError("Nothing is reviewed yet. Correct or accept a document first.")
        if not self._teaching.acquire(blocking=False):
            raise SpanloreError("Teaching is under way. Try again when it is done.")
        try:
            # The page showed the model's entities, so one that a review lacks was deleted.
            labels = {*self._base.labels, *(e.label for own in corrections for e in own.entities or ())}
            taught = spanlore.teach(
                self._base, [with_annotated(own, labels) for own in corrections], progress=False
            )
            taught.save(self.taught_folder, overwrite=True)
            self.model, self.version = taught, _version(self.taught_folder)
        finally:
            self._teaching.release()
        return taught

    def _extract(self, documents: list[Document]) -> Iterator[Document]:
        if self.model is None:
            raise SpanloreError("This service has no model. Start it as `spanlore serve MODEL`.")
        return self.model.extract_many(documents)


def _version(model: Path) -> str:
    content = identity_of(model).encode() if is_classifier(model) else (model / folder.MANIFEST).read_bytes()
    return hashlib.sha256(content).hexdigest()[:8]
