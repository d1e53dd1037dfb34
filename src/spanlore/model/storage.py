"""Between a model and its folder. An exported one opens without torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spanlore.core.errors import SpanloreError
from spanlore.core.output import relative_path
from spanlore.knowledge.retrieval.keys import KeyEncoder
from spanlore.methods.catalogue import KINDS
from spanlore.methods.protocol import Method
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
        knowledge_base=kb,
        knowledge_base_from_here=relative_path(kb, path).as_posix() if kb else None,
        calibration=dict(model.calibration),
        measurements=model.measurements,
    )
    with folder.writing(path, manifest, overwrite) as draft:
        if isinstance(model.weights, Exported):
            model.weights.copy_to(draft)
        else:
            _write_method(draft, model.weights, model.keys)
        model.provenance.write(draft)
        (draft / folder.CARD).write_text(
            model_card(manifest.model_dump()), encoding="utf-8", errors="replace"
        )


def read_model(path: Path, changes: Mapping[str, Any]) -> Model:
    """Without its knowledge base. `changes` holds settings that replace the stored ones."""
    manifest = folder.read_manifest(path)
    if manifest.method not in KINDS:
        raise SpanloreError(f"uses an unknown method, {manifest.method!r}. Upgrade spanlore.", str(path))
    kind = KINDS[manifest.method]
    try:
        known = {name: value for name, value in changes.items() if name in kind.settings.model_fields}
        parts = (
            path,
            manifest.method,
            kind.settings(**manifest.settings | known),
            kind.inventory(**manifest.inventory),
        )
        weights, keys = _read_graphs(*parts) if manifest.runtime == "onnx" else _read_method(*parts)
        calibration = {layer: Calibration(*line) for layer, line in manifest.calibration.items()}
        return Model(weights, Provenance.read(path, manifest), None, keys, calibration, manifest.measurements)
    except (ValueError, KeyError, RuntimeError) as error:
        raise folder.damaged(path, "its files do not fit one another") from error


def _write_method(path: Path, method: Method, keys: KeyEncoder | None) -> None:
    from safetensors.torch import save_file

    from spanlore.backends.torch.runner import TorchKeys

    method.encoder.save(path / folder.ENCODER)
    save_file(method.heads.state_dict(), path / folder.HEADS)
    if keys and isinstance(keys.network, TorchKeys):
        keys.network.encoder.save(path / folder.KEY_ENCODER)


def _read_method(path: Path, name: str, settings: Any, inventory: Any) -> tuple[Method, KeyEncoder | None]:
    from safetensors.torch import load_file

    from spanlore.backends.torch.encoder import Encoder
    from spanlore.backends.torch.hardware import best_device

    kind = KINDS[name]
    method = kind.build(Encoder(str(path / folder.ENCODER), kind.generative), settings, inventory)
    method.heads.load_state_dict(load_file(path / folder.HEADS))
    searches = (path / folder.KEY_ENCODER).exists()
    keys = KeyEncoder.named(str(path / folder.KEY_ENCODER), settings.precision) if searches else None
    return method.to(best_device()).eval(), keys


def _read_graphs(path: Path, name: str, settings: Any, inventory: Any) -> tuple[Exported, KeyEncoder | None]:
    exported = Exported(path, name, settings, inventory)
    return exported, exported.keys
