"""A model to hand on: without its training text, and as ONNX graphs that are checked against the original."""

import random
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from spanlore import formats
from spanlore.backends.torch.runner import TorchFrozen
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError, needs
from spanlore.core.output import PathLike, scratch_beside
from spanlore.knowledge.meanings import SentenceEncoder
from spanlore.methods.catalogue import KINDS
from spanlore.methods.protocol import Predictor
from spanlore.model import folder
from spanlore.model.exported import Exported
from spanlore.model.extractor import Extractor, load, model_of
from spanlore.model.model import Model
from spanlore.model.sharing import without_training_text
from spanlore.model.storage import write_model
from spanlore.scoring import measured_f1

_CHECKED = 300
_TYPICAL = 16
_MOST_BYTES = 2 << 30  # of one ONNX file
_PROBES = (
    "Ada Roe and Ben moved from Ostby to Upper Tarn, where she runs the yard and he drives a truck.",
    "On 3 May, Maria Holm of the United Nations flew from Paris to Nairobi.",
    "Shares in Siemens rose 4% in Frankfurt after the German group won an order from Brazil.",
    "Dear Mr Okafor, your parcel (no. 4471) left our depot in Leeds this morning.",
)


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
    `dev`, or else on the training examples. A `trainable` one stays on torch instead, for others to start from.
    """
    folder.check_target(Path(output), overwrite)
    original, notices = model_of(model), Notices()
    _check_options(original, int8, max_loss, examples, trainable)
    exported = replace(original, sentences=_sentence_encoder(original))
    exported = exported if examples else without_training_text(exported)
    with scratch_beside(Path(output)) as scratch:
        if not trainable:
            gold = _gold(original, dev, int8, notices)
            exported = _as_graphs(exported, scratch / "graphs", gold, int8)
            if gold:
                check = _compared(original.predictor, exported.predictor, gold, max_loss, int8)
                exported = replace(exported, measurements=original.measurements | {"export": check})
        write_model(Path(output), exported, overwrite)
    result = load(output, kb=(original.store and original.store.path) or False)
    result.notices.extend(notices)
    return result


def _check_options(model: Model, int8: bool, max_loss: float, examples: bool | None, trainable: bool) -> None:
    if KINDS[model.method.name].predictor is None and not trainable:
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
        gold = model.predictor.predict([Document(text) for text in _PROBES])
        message = "With no --dev, the export was checked on its original's results for a few sentences."
        notices.add("self-checked", message)
    if not gold and (int8 or dev is not None):
        raise SpanloreError("found no examples to check the result on. Give labelled ones with --dev.")
    return gold


def _as_graphs(model: Model, graphs: Path, typical: list[Document], int8: bool) -> Model:
    with needs("onnx"):
        from spanlore.backends.torch.tracing import Recorder, write_graphs
    method: Any = model.method
    if 4 * sum(weight.numel() for weight in method.encoder.parameters()) >= _MOST_BYTES:
        raise SpanloreError("the encoder is over 2 GB, the most that an ONNX file holds. `distill` it first.")
    recorder = Recorder(method.network)
    probe = KINDS[method.name].predictor_on(recorder, method.settings, method.inventory, None)
    probe.predict([Document(_PROBES[0]), *typical[:_TYPICAL]])
    if hasattr(probe, "exercise"):
        probe.exercise()
    elif recorder.one_way:  # the probe may have had no unsure name
        recorder.run("prompts", np.zeros((2, method.encoder.width), np.float32))
    blocks = model.keys is not None or recorder.one_way
    graphs.mkdir()
    write_graphs(recorder, graphs / folder.GRAPHS, blocks, int8)
    for name, frozen in ((folder.KEY_GRAPHS, model.keys), (folder.SENTENCE_GRAPHS, model.sentences)):
        if frozen and isinstance(frozen.network, TorchFrozen):
            write_graphs(frozen.network, graphs / name)
    weights = Exported(graphs, method.name, method.settings, method.inventory)
    return replace(model, weights=weights, keys=weights.keys, sentences=weights.sentences)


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
