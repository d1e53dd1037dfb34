"""Train an information extractor from a hundred labelled sentences.

The names listed here are the public interface; every module below is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from spanlore.core.document import Document, Entity, Evidence, Field, Link, Record, Relation, Span
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.telemetry import disable_telemetry

if TYPE_CHECKING:
    from spanlore.formats import read, stream, write
    from spanlore.formats.tables.frames import frames
    from spanlore.knowledge.base import KnowledgeBase
    from spanlore.model.extractor import Extractor, load
    from spanlore.scoring.evaluation import score
    from spanlore.tasks.checking import check
    from spanlore.tasks.drafting import draft
    from spanlore.tasks.exporting import export
    from spanlore.tasks.facts import facts
    from spanlore.tasks.linking import link
    from spanlore.tasks.redacting import redact
    from spanlore.tasks.rows import place_rows
    from spanlore.tasks.suggestions import suggest
    from spanlore.tasks.voting import vote
    from spanlore.training.distilling import distill
    from spanlore.training.learning import pretrain, train
    from spanlore.training.teaching import teach

__all__ = [
    "Document",
    "Entity",
    "Evidence",
    "Extractor",
    "Field",
    "KnowledgeBase",
    "Link",
    "Notices",
    "Record",
    "Relation",
    "Span",
    "SpanloreError",
    "check",
    "distill",
    "draft",
    "export",
    "facts",
    "frames",
    "link",
    "load",
    "place_rows",
    "pretrain",
    "read",
    "redact",
    "score",
    "stream",
    "suggest",
    "teach",
    "train",
    "vote",
    "write",
]

disable_telemetry()

# Imported on first use, since torch takes seconds and many uses never need it.
_HOMES = {
    "Extractor": "model.extractor",
    "KnowledgeBase": "knowledge.base",
    "check": "tasks.checking",
    "distill": "training.distilling",
    "draft": "tasks.drafting",
    "export": "tasks.exporting",
    "facts": "tasks.facts",
    "frames": "formats.tables.frames",
    "link": "tasks.linking",
    "load": "model.extractor",
    "place_rows": "tasks.rows",
    "pretrain": "training.learning",
    "read": "formats",
    "redact": "tasks.redacting",
    "score": "scoring.evaluation",
    "stream": "formats",
    "suggest": "tasks.suggestions",
    "teach": "training.teaching",
    "train": "training.learning",
    "vote": "tasks.voting",
    "write": "formats",
}


def _as_html(document: Document) -> str:
    from spanlore.report.page import framed

    return framed(document)


Document._repr_html_ = _as_html  # type: ignore[attr-defined]  # notebooks look for it; `core` knows no pages


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'spanlore' has no attribute {name!r}")
    return getattr(import_module(f"spanlore.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
