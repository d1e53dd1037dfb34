"""A model to hand on: without its training text, and as ONNX graphs that are checked against the original."""

import random
from dataclasses import replace
from pathlib import Path
from typing import Any

from spanlore import formats
from spanlore.backends.torch.runner import TorchFrozen
from spanlore.backends.torch.tracing import SAMPLE_TEXTS, frozen_graphs
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.output import PathLike
from spanlore.knowledge.keys import KeyEncoder
from spanlore.knowledge.meanings import SentenceEncoder
from spanlore.methods.catalogue import KINDS
from spanlore.methods.protocol import Predictor
from spanlore.model import folder
from spanlore.model.compiled import Compiled
from spanlore.model.compiling import traced, typical, with_graphs
from spanlore.model.exported import Exported, on_onnxruntime
from spanlore.model.extractor import Extractor, load, model_of
from spanlore.model.model import Model
from spanlore.model.sharing import without_training_text
from spanlore.model.storage import write_model
from spanlore.scoring import measured_f1

_CHECKED = 300


def export(
    model: Extractor | PathLike,
    output: PathLike,
    *,
    int8: bool = False,
    dev: formats.Source | None = None,
    max_loss: float = 0.01,
    examples: bool | None = None,
    trainable: bool = False,
    overwrite: bool = False,
) -> Extractor:
    """Write a model to hand on, and return it. It holds no training text, unless `examples` is true.

    It extracts on onnxruntime, without torch. Nothing is written if any layer's F1 falls by more than `max_loss` on
    `dev`, or else on the training examples. A `trainable` one keeps its full weights, for others to start from.
    """
    folder.check_target(Path(output), overwrite)
    original, notices = model_of(model), Notices()
    _check_options(original, int8, max_loss, examples, trainable)
    exported = replace(original, sentences=_sentence_encoder(original))
    if not trainable:
        gold = _gold(original, dev, int8, notices)
        exported = _as_graphs(exported, gold, int8)
    exported = exported if examples else without_training_text(exported)
    if not trainable and gold:
        before = original.method.predictor_for(original.knowledge) if int8 else original.predictor
        check = _compared(before, exported.predictor, gold, max_loss, int8)
        exported = replace(exported, measurements=original.measurements | {"export": check})
    write_model(Path(output), exported, overwrite)
    result = load(output, kb=(original.store and original.store.path) or False)
    result.notices.extend(notices)
    return result


def _check_options(model: Model, int8: bool, max_loss: float, examples: bool | None, trainable: bool) -> None:
    if model.is_exported:
        raise SpanloreError("an exported model can only extract. Use the model that it was exported from.")
    if KINDS[model.weights.name].predictor is None and not trainable:
        raise SpanloreError(
            "a template model runs on torch only. Share it with --trainable, or `distill --encoder` it and export that."
        )
    if trainable and int8:
        raise SpanloreError("a quantised model cannot be trained from. Leave --int8 or --trainable out.")
    if not 0 <= max_loss <= 1:
        raise SpanloreError(f"--max-loss is {max_loss}. Give a share of F1 from 0 to 1, such as 0.01.")
    if examples is None and model.keys and model.settings.reads_examples and model.provenance.examples:
        raise SpanloreError(
            "this tagger reads its training sentences when it looks a name up. "
            "Pass --examples to hand them on, or --no-examples to accept other results without them."
        )


def _sentence_encoder(model: Model) -> SentenceEncoder | None:
    """One that a knowledge base given only now needs must work without torch too, and one in a folder without it."""
    knowledge, name = model.knowledge, model.settings.sentence_encoder
    if knowledge and knowledge.terms:
        return knowledge.sentences
    return model.sentences or (SentenceEncoder.named(name) if Path(name).is_dir() else None)


def _gold(model: Model, dev: formats.Source | None, int8: bool, notices: Notices) -> list[Document]:
    """What the export is checked on."""
    examples = model.provenance.examples
    if dev is not None:
        gold = list(formats.documents_of(dev, notices))
    elif examples or not model.inventory.is_imported:
        gold = random.Random(0).sample(examples, min(_CHECKED, len(examples)))
    else:
        gold = model.predictor.predict([Document(text) for text in SAMPLE_TEXTS])
        message = "With no --dev, the export was checked on its original's results for a few sentences."
        notices.add("self-checked", message)
    if not gold and (int8 or dev is not None):
        raise SpanloreError("found no examples to check the result on. Give labelled ones with --dev.")
    return gold


def _as_graphs(model: Model, gold: list[Document], int8: bool) -> Model:
    """A model that has graphs hands those on, and so its very results."""
    weights, keys = model.weights, model.keys
    try:
        if isinstance(weights, Compiled):
            weights, int8 = weights.exported, True
        else:
            graphs = traced(model, typical(gold), int8, checked_later=True).graphs
            weights = Exported(weights.name, weights.settings, weights.inventory, graphs)
        if keys and isinstance(keys.network, TorchFrozen):
            keys = KeyEncoder(on_onnxruntime(frozen_graphs(keys.network, int8=False)))
        return replace(model, weights=weights, keys=keys, sentences=with_graphs(model.sentences, int8))
    except SpanloreError as error:
        raise SpanloreError(
            f"not exported: {error} Use the model as it is, or train on a BERT or RoBERTa and export that."
        ) from error


def _compared(
    original: Predictor, exported: Predictor, gold: list[Document], max_loss: float, int8: bool
) -> dict[str, Any]:
    """Of the networks alone, since corrections would hide a loss."""
    before, after = (measured_f1(gold, side.predict(gold), side.symmetric) for side in (original, exported))
    for layer in before:
        if before[layer] - after[layer] > max_loss:
            raise SpanloreError(
                f"not exported: the F1 of {layer} would fall from {100 * before[layer]:.1f} to "
                f"{100 * after[layer]:.1f} on {len(gold)} documents, past the limit of {100 * max_loss:g} points. "
                f"{'Leave --int8 out, check' if int8 else 'Check'} on more with --dev, or raise --max-loss."
            )
    return {"int8": int8, "documents": len(gold), "before": before, "after": after}
