"""What a model learnt from, which it keeps beside its weights."""

import json
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from spanlore import formats
from spanlore.core.document import Document
from spanlore.knowledge.retrieval.keys import KeyEncoder
from spanlore.model import folder
from spanlore.scoring.calibration import Calibration


@dataclass(frozen=True)
class Provenance:
    """`knowledge_base` is set if the model learnt to look names up, and `keys` if it searches by them."""

    read_examples: Callable[[], Sequence[Document]] = (
        tuple  # a pre-trained model has too many to read unasked
    )
    corrections: Sequence[Document] = ()
    pretraining_names: Collection[str] = ()
    keys: KeyEncoder | None = None
    knowledge_base: Path | None = None
    calibration: dict[str, Calibration] = field(default_factory=dict)
    measurements: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def examples(self) -> Sequence[Document]:
        """With the corrections."""
        return [*self.read_examples(), *self.corrections]

    @property
    def names(self) -> set[str]:
        return {entity.text for document in self.examples for entity in document.entities or ()}

    @classmethod
    def read(cls, path: Path, manifest: folder.Manifest, keys: KeyEncoder | None) -> "Provenance":
        def documents(name: str) -> Sequence[Document]:
            return formats.read(path / name, "jsonl") if (path / name).exists() else ()

        path, names = path.resolve(), path / folder.PRETRAINING_NAMES
        return cls(
            lambda: documents(folder.EXAMPLES),
            documents(folder.CORRECTIONS),
            json.loads(names.read_bytes()) if names.exists() else (),
            keys,
            manifest.knowledge_base,
            {layer: Calibration(*line) for layer, line in manifest.calibration.items()},
            manifest.measurements,
        )

    def write(self, path: Path) -> None:
        examples = self.examples[: len(self.examples) - len(self.corrections)]
        for name, documents in ((folder.EXAMPLES, examples), (folder.CORRECTIONS, self.corrections)):
            if documents:
                formats.write(documents, path / name)
        if self.pretraining_names:
            (path / folder.PRETRAINING_NAMES).write_text(json.dumps(sorted(self.pretraining_names)))
