"""From labelled documents to an extractor."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from statistics import mean
from typing import Any

import torch

from spanlore import formats
from spanlore.configuration import checked_settings
from spanlore.document import Document
from spanlore.errors import Notices, SpanloreError
from spanlore.extractor import Extractor, Provenance, load, opened
from spanlore.formats.jsonl import to_record
from spanlore.formats.records import json_line
from spanlore.knowledge_base import KnowledgeBase
from spanlore.labels import LabelSource, read_labels
from spanlore.lookup.keys import KeyEncoder
from spanlore.lookup.settings import LookupSettings
from spanlore.methods.catalogue import Kind, choose, name_of
from spanlore.methods.gold import labels_in
from spanlore.nn.encoder import Encoder, load_tokenizer
from spanlore.output import PathLike, check_writable
from spanlore.progress import Progress
from spanlore.runtime.folder import check_target
from spanlore.scoring import score_pairs
from spanlore.text.layout import Layout
from spanlore.text.pieces import PieceTokenizer
from spanlore.training.loop import Trainer

_UNREADABLE_SHARE = 0.2


def train(documents: formats.Source, **options: Any) -> Extractor:
    """Train on labelled documents, or on the file that holds them. All options are keywords:

    - `dev`: labelled documents; the weights that score best on them are kept.
    - `kb`: a `KnowledgeBase` or its path, to look names up in.
    - `method`, `preset`: "span", "tagger" or "template", and a paper's recipe.
    - `labels`: a file or mapping of label words.
    - `start_from`: a model or its folder, whose encoder is the starting point.
    - `output`, `overwrite`: where to save the model. The same call then resumes a run that was stopped.
    - `progress`: `False` prints nothing.
    - `config`: a TOML file of settings. Any other keyword (`encoder`, `epochs`, `seed`, ...) is a setting.
    """
    return _learn([documents], False, **options)


def pretrain(*corpora: formats.Source, **options: Any) -> Extractor:
    """Train a model for others to start from, with the options of `train`.

    Each corpus may have its own labels. The tagger learns to read passages from the corpora themselves.
    """
    return _learn(corpora, True, **options)


def _learn(
    sources: Sequence[formats.Source],
    pretraining: bool,
    /,
    *,
    dev: formats.Source | None = None,
    kb: KnowledgeBase | PathLike | None = None,
    method: str | None = None,
    preset: str | None = None,
    start_from: Extractor | PathLike | None = None,
    labels: LabelSource | None = None,
    output: PathLike | None = None,
    overwrite: bool = False,
    config: PathLike | None = None,
    progress: bool = True,
    **overrides: Any,
) -> Extractor:
    if output is not None:
        check_target(Path(output), overwrite)
        check_writable(Path(output))
    if start_from is not None and overrides.get("encoder"):
        raise SpanloreError("--from brings its own encoder. Leave --encoder out.")
    if not sources:
        raise SpanloreError("nothing to train on. Give at least one corpus.")
    notices, kb = Notices(), opened(kb)
    base = load(start_from, kb=False) if isinstance(start_from, str | os.PathLike) else start_from
    kind, recipe = choose(method, preset, name_of(base._method) if base else "span", pretraining)
    settings = checked_settings(
        kind.settings, recipe, config, overrides | {"labels": labels and read_labels(labels)}
    )
    if settings.labels and not kind.generative:
        notices.add(
            "unused-labels", "Label words are kept with the model, but only --method template reads them."
        )
    corpora = [_labelled(source, kind.build.layers, notices) for source in sources]
    layouts = list(chain(*corpora))
    documents = [layout.document for layout in layouts]
    dev_layouts = [] if dev is None else _labelled(dev, kind.build.layers, notices)
    dev_documents = [layout.document for layout in dev_layouts]

    encoder, name = _starting_encoder(kind, base, settings.encoder, layouts, notices)
    settings = settings.model_copy(update={"encoder": name})
    keys = (
        _key_encoder(base, settings, encoder, settings.precision)
        if kb and isinstance(settings, LookupSettings)
        else None
    )
    run = encoder.fingerprint() + settings.model_dump_json() + f"{pretraining}{kb and kb.path}"

    torch.manual_seed(settings.seed)
    learner = kind.build(encoder, settings, kind.build.take_inventory(layouts, settings))
    if base and isinstance(base._method, kind.build):
        learner.inherit(base._method)
    earlier = {*base._provenance.names, *base._provenance.pretraining_names} if base else set()
    model = Extractor(
        learner, Provenance(documents, earlier, keys, kb.path if kb and keys else None), kb, notices
    )
    examples = [example for corpus in corpora for example in learner.examples(corpus, notices, pretraining)]

    def dev_score() -> float:
        pairs = zip(dev_documents, model.extract_many(dev_documents), strict=True)
        scores = score_pairs(pairs, Notices(), symmetric=learner.symmetric)
        return float(mean(layer["f1"] for layer in scores.values()))

    checkpoint = None if output is None else _checkpoint(Path(output), run, documents, dev_documents)
    trainer = Trainer(learner, encoder, settings, checkpoint)
    for notice in notices:
        Progress("", show=progress and trainer.is_main_process).say(str(notice))
    trainer.fit(examples, learner.effort, dev_score if dev_documents else None, progress)
    if output is not None and checkpoint is not None and trainer.is_main_process:
        model.save(output, overwrite=overwrite)
        shutil.rmtree(checkpoint.parent, ignore_errors=True)
    return model


def _labelled(source: formats.Source, layers: Sequence[str], notices: Notices) -> list[Layout]:
    """The documents that annotate one of a method's `layers`."""
    layouts, where = [], ""
    for document in formats.documents_of(source, notices):
        where = where or document.origin
        layout = Layout.of(document)
        if not layout.words:
            notices.add("blank", "Blank documents skipped", document.place)
        elif all(getattr(document, layer) is None for layer in layers):
            notices.add("unannotated", "Documents skipped because they are not annotated", document.place)
        else:
            layouts.append(layout)
        if any(getattr(document, layer) for layer in {"relations", "clusters"}.difference(layers)):
            notices.add(
                "other-layers", "Documents whose relations or clusters this method ignores", document.place
            )
    spellings: dict[str, str] = {}
    for label in labels_in(layouts):
        if (first := spellings.setdefault(label.casefold(), label)) != label:
            notices.add("label-case", "Labels that differ only in case, learnt as two", f"{first}, {label}")
    if not any(getattr(layout.document, layer) for layout in layouts for layer in layers):
        raise SpanloreError(
            'found no labelled entities. Give JSONL with "entities", or tagged CoNLL columns.', where
        )
    return layouts


def _starting_encoder(
    kind: Kind, base: Extractor | None, named: str | None, layouts: Sequence[Layout], notices: Notices
) -> tuple[Encoder, str]:
    if base and base._method.encoder.model.config.is_encoder_decoder != kind.generative:
        raise SpanloreError("only a template model can start from a template model, and it from no other.")
    name = (base._method.settings.encoder if base else named) or kind.encoder
    tokenizer = base._method.encoder.tokenizer if base else load_tokenizer(name)
    words = (layout.document.text[start:end] for layout in layouts for start, end in layout.words)
    share = PieceTokenizer(tokenizer.backend_tokenizer).unreadable_share(words)
    if share >= _UNREADABLE_SHARE and name != kind.multilingual_encoder:
        fault = f"The encoder {name} cannot read the script of {share:.0%} of the training words."
        if not base and not named:
            name = kind.multilingual_encoder
        advice = "Using" if name == kind.multilingual_encoder else "Start from --encoder"
        notices.add("script", f"{fault} {advice} {kind.multilingual_encoder}, which is multilingual.")
    return (base._method.encoder.copy() if base else Encoder(name, kind.generative)), name


def _key_encoder(
    base: Extractor | None, settings: LookupSettings, encoder: Encoder, precision: str
) -> KeyEncoder:
    if settings.key_encoder:
        return KeyEncoder.named(settings.key_encoder, precision)
    return (base and base._provenance.keys) or KeyEncoder(encoder.copy(), precision)


def _checkpoint(output: Path, run: str, documents: list[Document], dev: list[Document]) -> Path:
    """Named after the run and its data, so that no other run resumes it."""
    digest = hashlib.sha256(f"{run}{len(dev)}".encode(errors="replace"))
    for document in (*documents, *dev):
        digest.update(json_line(to_record(document)).encode())
    return Path(f"{output.resolve()}.checkpoint", f"{digest.hexdigest()[:16]}.safetensors")
