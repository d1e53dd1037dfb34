"""What a cascade gains and costs, by how readily its teacher rereads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, cast

from spanlore.core.document import Document
from spanlore.core.errors import Notices
from spanlore.methods.protocol import Predictor
from spanlore.model.cascade import Cascade
from spanlore.model.model import Model, batches
from spanlore.scoring import score_pairs

_THRESHOLDS = (0.0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


class _Counted:
    """A teacher that reads each sentence once for all thresholds, and counts the words that it is asked for."""

    def __init__(self, teacher: Predictor) -> None:
        self.retriever, self.symmetric, self.words = teacher.retriever, teacher.symmetric, 0
        self._teacher, self._read = teacher, dict[Document, Document]()

    def predict(self, documents: Sequence[Document]) -> list[Document]:
        new = list(dict.fromkeys(own for own in documents if own not in self._read))
        self._read |= zip(new, self._teacher.predict(new), strict=True)
        self.words += _words_in(documents)
        return [self._read[own] for own in documents]


def cascade_curve(
    model: Model, gold: list[Document], student_speed: int, teacher_speed: int
) -> list[dict[str, Any]]:
    """Speeds are in words a second. The cascade's follows from the two, and the share of words that is reread."""
    cascade, points = cast(Cascade, model.predictor), []
    teacher = _Counted(cascade.teacher)
    for below in sorted({*_THRESHOLDS, cascade.below}):
        teacher.words, own = 0, replace(cascade, teacher=teacher, below=below)
        found = [model.staged(document) for batch in batches(gold) for document in own.predict(batch)]
        scores = score_pairs(zip(gold, found, strict=True), Notices(), symmetric=cascade.symmetric)
        share = teacher.words / max(1, _words_in(gold))
        points.append(
            {
                "reread_below": below,
                "reread": round(share, 3),
                "words_per_second": round(1 / (1 / max(1, student_speed) + share / max(1, teacher_speed))),
                "f1": {layer: result["f1"] for layer, result in scores.items()},
            }
        )
    return points


def _words_in(documents: Sequence[Document]) -> int:
    return sum(len(document.text.split()) for document in documents)
