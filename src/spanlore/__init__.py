"""Train an information extractor from a hundred labelled sentences.

The names listed here are the public interface; every module below is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from spanlore.document import Document, Entity, Evidence, Relation, Span
from spanlore.errors import Notices, SpanloreError

if TYPE_CHECKING:
    from spanlore.checking import check
    from spanlore.evaluation import score
    from spanlore.extractor import Extractor, load
    from spanlore.formats import read, stream, write
    from spanlore.knowledge_base import KnowledgeBase
    from spanlore.learning import pretrain, train
    from spanlore.learning.distilling import distill
    from spanlore.learning.exporting import export
    from spanlore.learning.teaching import teach
    from spanlore.suggestions import suggest
    from spanlore.voting import vote

__all__ = [
    "Document",
    "Entity",
    "Evidence",
    "Extractor",
    "KnowledgeBase",
    "Notices",
    "Relation",
    "Span",
    "SpanloreError",
    "check",
    "distill",
    "export",
    "load",
    "pretrain",
    "read",
    "score",
    "stream",
    "suggest",
    "teach",
    "train",
    "vote",
    "write",
]

# Imported on first use, since torch takes seconds and many uses never need it.
_HOMES = {
    "Extractor": "extractor",
    "KnowledgeBase": "knowledge_base",
    "check": "checking",
    "distill": "learning.distilling",
    "export": "learning.exporting",
    "load": "extractor",
    "pretrain": "learning",
    "read": "formats",
    "score": "evaluation",
    "stream": "formats",
    "suggest": "suggestions",
    "teach": "learning.teaching",
    "train": "learning",
    "vote": "voting",
    "write": "formats",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'spanlore' has no attribute {name!r}")
    return getattr(import_module(f"spanlore.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
