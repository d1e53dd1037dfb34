"""From labelled documents to an extractor."""

import hashlib
import shutil
from collections.abc import Sequence
from pathlib import Path
from statistics import mean
from typing import Any

import torch

from spanlore import formats
from spanlore.configuration import checked_settings
from spanlore.document import Document
from spanlore.errors import Notices, SpanloreError
from spanlore.extractor import Extractor
from spanlore.formats.jsonl import to_record
from spanlore.formats.records import json_line
from spanlore.methods.span.method import SpanMethod
from spanlore.methods.span.settings import SpanSettings
from spanlore.nn.encoder import Encoder, load_tokenizer
from spanlore.output import PathLike, check_writable
from spanlore.progress import Progress
from spanlore.runtime.folder import check_target
from spanlore.scoring import score_pairs
from spanlore.text.layout import Layout
from spanlore.text.pieces import PieceTokenizer
from spanlore.training.loop import Trainer
from spanlore.training.settings import TrainingSettings

DEFAULT_ENCODER = "roberta-base"
MULTILINGUAL_ENCODER = "xlm-roberta-base"
_UNREADABLE_SHARE = 0.2


def train(
    documents: formats.Source,
    *,
    dev: formats.Source | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    config: PathLike | None = None,
    progress: bool = True,
    **settings: Any,
) -> Extractor:
    """Train on labelled documents, or on the file that holds them.

    With `dev`, the weights that score best on it are kept. With `output`, the model is saved there, and the
    same call resumes a run that was stopped. `settings` (`encoder`, `epochs`, `seed`, ...) override those in
    the TOML file `config`.
    """
    chosen = checked_settings(SpanSettings, config, settings)
    if output is not None:
        check_target(Path(output), overwrite)
        check_writable(Path(output))
    notices = Notices()
    layouts = _labelled(documents, "train on", notices)
    dev_documents = (
        [] if dev is None else [layout.document for layout in _labelled(dev, "choose by", notices)]
    )
    chosen = chosen.model_copy(update={"encoder": _choose_encoder(chosen.encoder, layouts, notices)})

    encoder = Encoder(str(chosen.encoder))
    torch.manual_seed(chosen.seed)
    method = SpanMethod(encoder, chosen, SpanMethod.take_inventory(layouts, chosen))
    examples = method.examples(layouts, notices)
    model = Extractor(method, [layout.document for layout in layouts], notices)

    def dev_score() -> float:
        scores = score_pairs(zip(dev_documents, model.extract_many(dev_documents), strict=True), Notices())
        return float(mean(layer["f1"] for layer in scores.values()))

    checkpoint = None
    if output is not None:
        run = _fingerprint(chosen, [*(layout.document for layout in layouts), Document(""), *dev_documents])
        checkpoint = Path(f"{Path(output).resolve()}.checkpoint", f"{run}.safetensors")
    trainer = Trainer(method, encoder, chosen, checkpoint)
    for notice in notices:
        Progress("", show=progress and trainer.is_main_process).say(str(notice))
    trainer.fit(examples, dev_score if dev_documents else None, progress)
    if output is not None and checkpoint is not None and trainer.is_main_process:
        model.save(output, overwrite=overwrite)
        shutil.rmtree(checkpoint.parent, ignore_errors=True)
    return model


def _labelled(source: formats.Source, purpose: str, notices: Notices) -> list[Layout]:
    layouts, where = [], ""
    for document in formats.documents_of(source, notices):
        where = where or document.origin
        layout = Layout.of(document)
        if not layout.words:
            notices.add("blank", "Blank documents skipped", document.place)
        elif document.entities is None:
            notices.add("unannotated", "Documents skipped because they are not annotated", document.place)
        else:
            layouts.append(layout)
    if not any(layout.document.entities for layout in layouts):
        raise SpanloreError(
            f'found no labelled entities to {purpose}. Give JSONL with "entities", or CoNLL columns with tags.',
            where,
        )
    return layouts


def _choose_encoder(named: str | None, layouts: Sequence[Layout], notices: Notices) -> str:
    name = named or DEFAULT_ENCODER
    words = (layout.document.text[start:end] for layout in layouts for start, end in layout.words)
    share = PieceTokenizer(load_tokenizer(name).backend_tokenizer).unreadable_share(words)
    if share < _UNREADABLE_SHARE or name == MULTILINGUAL_ENCODER:
        return name
    advice = f"Pass --encoder {MULTILINGUAL_ENCODER}" if named else f"Using {MULTILINGUAL_ENCODER}"
    notices.add(
        "script",
        f"The encoder {name} cannot read the script of {share:.0%} of the training words. "
        f"{advice}, a multilingual encoder.",
    )
    return named or MULTILINGUAL_ENCODER


def _fingerprint(settings: TrainingSettings, documents: Sequence[Document]) -> str:
    """Names a run, so that only the same data and settings resume its checkpoint."""
    digest = hashlib.sha256(settings.model_dump_json().encode())
    for document in documents:
        digest.update(json_line(to_record(document)).encode())
    return digest.hexdigest()[:16]
