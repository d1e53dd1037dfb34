"""From a model on torch to ONNX graphs, and the check that lets a trained model extract by int8 ones."""

import json
import random
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import torch

from spanlore.backends.files import ENCODER, FACTS, TOKENIZER, WORD_TABLE, Files, read_files
from spanlore.backends.torch.quantising import noting_inputs
from spanlore.backends.torch.runner import TorchFrozen
from spanlore.backends.torch.tracing import SAMPLE_TEXTS, Recorder, encoder_graphs, frozen_graphs
from spanlore.core.annotations import LAYERS
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.knowledge.meanings import SentenceEncoder
from spanlore.methods.catalogue import KINDS
from spanlore.model.compiled import TABLE_NAME, Compiled
from spanlore.model.exported import Exported, on_onnxruntime
from spanlore.model.model import Model
from spanlore.model.torch_weights import write_encoder, write_heads

_CHECKED_CHARACTERS, _RECHECKED_CHARACTERS, _CHARACTERS_A_TEXT = 6000, 1200, 600
_SURE = 0.7  # a result that scores less may come or go by rounding alone
_DIFFERENCES, _DIFFERING_SHARE = 2, 0.03  # either is allowed
_FAILED = {"passed": False}


class Traced(NamedTuple):
    graphs: Files
    results: list[Document]  # of the full weights


def compiled(
    model: Model, notices: Notices, dev: Sequence[Document] = (), earlier: Model | None = None
) -> Model:
    """The model with int8 graphs, if they give the results of its full weights on `dev` or else on its examples.

    `earlier` is the model that it was taught from, whose encoder it may share.
    """
    weights, has_failed = model.weights, model.measurements.get("int8") == _FAILED
    if isinstance(weights, Compiled | Exported) or KINDS[weights.name].predictor is None:
        return model
    if has_failed or model.settings.precision != "auto":
        return model
    try:
        result, check = _compiled(model, dev or model.provenance.examples, _with_same_encoder(model, earlier))
    except Exception as error:  # whatever fails here, the training must not be lost
        cause = error if isinstance(error, SpanloreError) else f"its graphs could not be made: {error!r}"
        notices.add("full-weights", f"This model runs on torch, which is slower than int8, because {cause}")
        result, check = model, _FAILED
    return replace(result, measurements=model.measurements | {"int8": check})


def traced(
    model: Model,
    documents: Sequence[Document],
    int8: bool,
    checked_later: bool = False,
    encoder: Files | None = None,
) -> Traced:
    """`documents` are typical input. `encoder` has the encoder's graphs, if they are made already."""
    method: Any = model.method
    recorder = Recorder(method.network)
    probe = KINDS[method.name].predictor_on(recorder, method.settings, method.inventory, None)
    with noting_inputs(method.encoder) if int8 else nullcontext() as inputs:
        probe.predict(
            [Document(SAMPLE_TEXTS[0])]
        )  # layers are traced on their first input, so not an empty one
        results = probe.predict(documents)
    if hasattr(probe, "exercise"):
        probe.exercise()
    blocks = model.keys is not None or recorder.one_way
    encoder = encoder or encoder_graphs(recorder, inputs, blocks, checked_later)
    return Traced({**encoder, **recorder.layer_graphs()}, results)


def typical(documents: Sequence[Document], characters: int = _CHECKED_CHARACTERS) -> list[Document]:
    """The beginnings of a few documents, drawn at random. A model that has none gets some plain sentences."""
    drawn = random.Random(0).sample(documents, min(characters, len(documents)))
    texts = []
    for text in (*(document.text[:_CHARACTERS_A_TEXT] for document in drawn), *SAMPLE_TEXTS):
        if characters > 0:
            texts.append(Document(text))
            characters -= len(text)
    return texts


def with_graphs(sentences: SentenceEncoder | None, int8: bool) -> SentenceEncoder | None:
    if sentences is None or not isinstance(sentences.network, TorchFrozen):
        return sentences
    return SentenceEncoder.of(on_onnxruntime(frozen_graphs(sentences.network, int8)))


def _compiled(
    model: Model, documents: Sequence[Document], same: Compiled | None
) -> tuple[Model, dict[str, Any]]:
    if model.keys:
        raise SpanloreError("a tagger's index of passages is made with the full weights.")
    texts = typical(documents, _RECHECKED_CHARACTERS if same else _CHECKED_CHARACTERS)
    graphs, expected = traced(
        model, texts, int8=not same, encoder=_encoder_files(same.graphs) if same else None
    )
    with TemporaryDirectory() as scratch:
        write_heads(Path(scratch), model.method)
        if not same:
            write_encoder(Path(scratch), model.method, halved=True)
        full = {**(same.full if same else {}), **read_files(Path(scratch))}
    weights = Compiled(model.weights.name, model.settings, model.inventory, full, _unshared(graphs, model))
    results, differing = _compared(expected, weights.exported.predictor_for(None).predict(texts))
    if differing > max(_DIFFERENCES, _DIFFERING_SHARE * results):
        raise SpanloreError(
            f"in int8, {differing} sure results would differ, of {results} that were checked."
        )
    result = replace(model, weights=weights, sentences=with_graphs(model.sentences, int8=True))
    return result, {"passed": True, "results": results, "differing": differing}


def _with_same_encoder(model: Model, earlier: Model | None) -> Compiled | None:
    if earlier is None or not isinstance(earlier.weights, Compiled):
        return None
    new, old = (getattr(own.method, "network") for own in (model, earlier))  # noqa: B009
    if (
        new.encoder is not old.encoder
        or new.one_way != old.one_way
        or (new.types is None) != (old.types is None)
    ):
        return None
    return earlier.weights if new.types is None or torch.equal(new.types, old.types) else None


def _encoder_files(graphs: Files) -> Files:
    return {name: content for name, content in graphs.items() if name.startswith(ENCODER) or name == FACTS}


def _unshared(graphs: Files, model: Model) -> Files:
    """Without what the encoder's own files hold."""
    encoder = model.method.encoder.model
    table = next(
        name for name, own in encoder.named_parameters() if own is encoder.get_input_embeddings().weight
    )
    facts = json.dumps(json.loads(bytes(graphs[FACTS][:])) | {TABLE_NAME: table}).encode()
    return {name: graphs[name] for name in graphs.keys() - {WORD_TABLE, TOKENIZER}} | {FACTS: facts}


def _compared(expected: Iterable[Document], found: Iterable[Document]) -> tuple[int, int]:
    """How many results the full weights give, and how many that one side is sure of the other lacks."""
    results = differing = 0
    for documents in zip(expected, found, strict=True):
        for layer in LAYERS:
            these, those = (getattr(document, layer) or () for document in documents)
            lone = [own for own in (*these, *those) if own not in these or own not in those]
            results += len(these)
            differing += sum((getattr(own, "score", None) or 1) >= _SURE for own in lone)
    return results, differing
