"""Between a model and its folder. An exported one opens without torch."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from spanlore.core.errors import SpanloreError
from spanlore.core.output import relative_path
from spanlore.knowledge.keys import KeyEncoder
from spanlore.knowledge.meanings import SentenceEncoder
from spanlore.methods.catalogue import KINDS
from spanlore.methods.settings import FORMERLY
from spanlore.model import folder
from spanlore.model.exported import Exported
from spanlore.model.model import Model
from spanlore.model.provenance import Provenance
from spanlore.report.card import model_card
from spanlore.scoring.calibration import Calibration


def write_model(path: Path, model: Model, overwrite: bool) -> None:
    kb = model.provenance.knowledge_base
    manifest = folder.Manifest(
        method=model.weights.name,
        runtime="onnx" if model.is_exported else "torch",
        settings=model.settings.model_dump(),
        inventory=model.inventory.model_dump(),
        is_base=model.provenance.is_base,
        is_cascade=model.teacher is not None,
        knowledge_base=kb,
        knowledge_base_from_here=relative_path(kb, path).as_posix() if kb else None,
        calibration=dict(model.calibration),
        measurements=model.measurements,
    )
    with folder.writing(path, manifest, overwrite) as draft:
        if isinstance(model.weights, Exported):
            model.weights.copy_to(draft)
        else:
            _write_weights(draft, model)
        if model.teacher:  # its examples and its sentence encoder are the cascade's
            write_model(draft / folder.TEACHER, model.teacher, overwrite=False)
        model.provenance.write(draft)
        (draft / folder.CARD).write_text(
            model_card(manifest.model_dump()), encoding="utf-8", errors="replace"
        )


def read_model(path: Path, changes: Mapping[str, Any], verify: bool = True) -> Model:
    """Without its knowledge base. `changes` holds settings that replace the stored ones."""
    manifest = folder.read_manifest(path, verify)
    if manifest.method not in KINDS:
        raise SpanloreError(f"uses an unknown method, {manifest.method!r}. Upgrade spanlore.", str(path))
    kind = KINDS[manifest.method]
    try:
        given: dict[str, Any] = FORMERLY | manifest.settings | dict(changes)
        known = {
            name: given[name]
            for name in given
            if name in manifest.settings or name in kind.settings.model_fields
        }
        read = _read_graphs if manifest.runtime == "onnx" else _read_weights
        model = read(path, manifest.method, kind.settings(**known), kind.inventory(**manifest.inventory))
        return replace(
            model,
            provenance=Provenance.read(path, manifest),
            sentences=model.sentences if model.settings.sentence_encoder else None,
            calibration={layer: Calibration(*line) for layer, line in manifest.calibration.items()},
            measurements=manifest.measurements,
            teacher=read_model(path / folder.TEACHER, changes, verify=False) if manifest.is_cascade else None,
        )
    except (ValueError, KeyError, RuntimeError) as error:
        raise folder.damaged(path, "its files do not fit one another") from error


def read_classifier(path: Path, name: str, changes: Mapping[str, Any]) -> Model:
    from spanlore.backends.torch.encoder import Encoder
    from spanlore.backends.torch.hardware import best_device
    from spanlore.methods.tagger.imported import inventory_of, trained_head

    kind, inventory = KINDS["tagger"], inventory_of(path)
    known = {key: value for key, value in changes.items() if key in kind.settings.model_fields}
    method = kind.build(Encoder(str(path)), kind.settings(encoder=name, window=256, **known), inventory)
    method.heads.classify = trained_head(path)
    return Model(method.to(best_device()).eval(), Provenance(is_base=True))


def _write_weights(path: Path, model: Model) -> None:
    from safetensors.torch import save_file

    from spanlore.backends.torch.runner import TorchFrozen

    model.method.encoder.save(path / folder.ENCODER)
    save_file(model.method.heads.state_dict(), path / folder.HEADS)
    for name, frozen in ((folder.KEY_ENCODER, model.keys), (folder.SENTENCE_ENCODER, model.sentences)):
        if frozen and isinstance(frozen.network, TorchFrozen):
            frozen.network.encoder.save(path / name)


def _read_weights(path: Path, name: str, settings: Any, inventory: Any) -> Model:
    from safetensors.torch import load_file

    from spanlore.backends.torch.encoder import Encoder
    from spanlore.backends.torch.hardware import best_device
    from spanlore.backends.torch.runner import TorchFrozen

    kind, keys, sentences = KINDS[name], path / folder.KEY_ENCODER, path / folder.SENTENCE_ENCODER
    method = kind.build(Encoder(str(path / folder.ENCODER), kind.generative), settings, inventory)
    method.heads.load_state_dict(load_file(path / folder.HEADS))
    return Model(
        method.to(best_device()).eval(),
        keys=KeyEncoder.named(str(keys), settings.precision) if keys.exists() else None,
        sentences=SentenceEncoder.of(TorchFrozen(Encoder(str(sentences)), settings.precision))
        if sentences.exists()
        else None,
    )


def _read_graphs(path: Path, name: str, settings: Any, inventory: Any) -> Model:
    exported = Exported(path, name, settings, inventory)
    return Model(exported, keys=exported.keys, sentences=exported.sentences)
