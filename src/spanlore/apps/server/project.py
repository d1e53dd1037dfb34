"""What the service holds: the model, the reviews, and those who work on them."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from spanlore.apps.server.assignments import Assignments
from spanlore.apps.server.batching import Batcher
from spanlore.apps.server.models import Models
from spanlore.apps.server.preannotation import Preannotator
from spanlore.apps.server.reviews import Reviews
from spanlore.apps.server.tasks import Tasks
from spanlore.apps.server.training import Trainer
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.formats.labelled.reviews.adding import add_document
from spanlore.formats.labelled.reviews.sentences import sentence_spans


class Project:
    """`options` are those of `spanlore.load`, and `config` is a file of settings for training."""

    def __init__(
        self, model: Path | None, options: dict[str, Any], reviews: Path, config: Path | None = None
    ) -> None:
        self.reviews, self.notices = Reviews(reviews), Notices()
        self.models, self.tasks, self.assignments = (
            Models(model, options, self.reviews),
            Tasks(self.reviews),
            Assignments(),
        )
        self.extract = Batcher(self._extract)
        self.trainer = Trainer(self.models, self.reviews, self.tasks, config)
        self.preannotator = Preannotator(self.models, self.reviews, self.extract)
        self._opening, self._is_open = threading.Lock(), False
        if self.models.in_use:
            self.notices.extend(self.models.in_use.notices)
        if reviews.exists():
            self.open()

    def open(self) -> None:
        """Makes the file of reviews, which a service that only extracts never needs."""
        with self._opening:
            if not self._is_open:
                self.reviews.prepare()
                self.models.resume(self.notices)
                self.tasks.resume(self.notices)
                self._is_open = True

    def queue(self, documents: Iterable[Document], notices: Notices) -> list[int]:
        """Add all for review, or none. Returns their numbers."""
        self.open()
        split = [(document, sentence_spans(document)) for document in documents]  # before the file is locked
        with self.reviews.writing() as db:
            return [add_document(db, document, sentences, notices) for document, sentences in split]

    def _extract(self, texts: Sequence[Document]) -> Iterator[Document]:
        if (model := self.models.in_use) is None:
            raise SpanloreError("This service has no model. Start it as `spanlore serve MODEL`.")
        return model.extract_many(texts)
