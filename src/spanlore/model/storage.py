"""Between a model and its folder. One that has graphs opens without torch."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from spanlore.backends.files import Files, read_files, write_files
from spanlore.core.errors import SpanloreError
from spanlore.knowledge.keys import KeyEncoder
from spanlore.knowledge.meanings import SentenceEncoder
from spanlore.methods.catalogue import KINDS, Kind
from spanlore.methods.protocol import Inventory, Weights
from spanlore.methods.settings import TrainingSettings
from spanlore.model import folder
from spanlore.model.compiled import Compiled
from spanlore.model.exported import Exported, on_onnxruntime
from spanlore.model.location import Location
from spanlore.model.model import Model
from spanlore.model.provenance import Provenance
from spanlore.model.sharing import stored_settings, summary_of
from spanlore.model.torch_weights import read_method, write_encoder, write_heads
from spanlore.report.card import model_card
from spanlore.scoring.calibration import Calibration
from spanlore.stages.attribute_classifier import AttributeClassifier

_ATTRIBUTES = TypeAdapter(list[AttributeClassifier])


def write_model(path: Path, model: Model, overwrite: bool) -> None:
    kb = model.provenance.knowledge_base
    manifest = folder.Manifest(
        method=model.weights.name,
        runtime="onnx" if model.is_exported else "both" if isinstance(model.weights, Compiled) else "torch",
        settings=stored_settings(model),
        inventory=model.inventory.model_dump(),
        is_base=model.provenance.is_base,
        knowledge_base=Location.of(kb, path) if kb else None,
        calibration=dict(model.calibration),
        measurements=model.measurements,
    )
    with folder.writing(path, manifest, overwrite) as draft:
        _write_weights(draft, model)
        if (model.provenance.trained_on() or model.provenance.summary) and (summary := summary_of(model)):
            (draft / folder.SUMMARY).write_text(summary.model_dump_json(), encoding="utf-8")
        if model.attributes:
            (draft / folder.ATTRIBUTES).write_bytes(_ATTRIBUTES.dump_json(list(model.attributes)))
        model.provenance.write(draft)
        (draft / folder.CARD).write_text(
            model_card(manifest.model_dump()), encoding="utf-8", errors="replace"
        )


def read_model(path: Path, changes: Mapping[str, Any]) -> Model:
    """Without its knowledge base. `changes` holds settings that replace the stored ones."""
    manifest, path = folder.read_manifest(path), folder.stored_folder(path)
    if manifest.method not in KINDS:
        raise SpanloreError(f"uses an unknown method, {manifest.method!r}. Upgrade spanlore.", str(path))
    kind = KINDS[manifest.method]
    try:
        settings = kind.settings(**manifest.settings | _applicable(changes, kind))
        inventory = kind.inventory(**manifest.inventory)
        return Model(
            _read_weights(path, manifest, settings, inventory),
            keys=_read_keys(path, manifest, settings.precision),
            provenance=Provenance.read(path, manifest),
            sentences=_read_sentences(path, manifest, settings.precision)
            if settings.sentence_encoder
            else None,
            calibration={layer: Calibration(*line) for layer, line in manifest.calibration.items()},
            measurements=manifest.measurements,
            attributes=_ATTRIBUTES.validate_json((path / folder.ATTRIBUTES).read_bytes())
            if folder.ATTRIBUTES in manifest.checksums
            else (),
        )
    except (ValueError, KeyError, RuntimeError) as error:
        raise folder.damaged(path, "its files do not fit one another") from error


def read_classifier(path: Path, name: str, changes: Mapping[str, Any]) -> Model:
    from spanlore.backends.torch.encoder import Encoder
    from spanlore.backends.torch.hardware import best_device
    from spanlore.methods.tagger.imported import inventory_of, trained_head

    kind, inventory = KINDS["tagger"], inventory_of(path)
    method = kind.build(
        Encoder(str(path)), kind.settings(encoder=name, window=256, **_applicable(changes, kind)), inventory
    )
    method.heads.classify = trained_head(path)
    return Model(method.to(best_device()).eval(), Provenance(is_base=True))


def _applicable(changes: Mapping[str, Any], kind: Kind) -> dict[str, Any]:
    return {name: value for name, value in changes.items() if name in kind.settings.model_fields}


def _write_weights(path: Path, model: Model) -> None:
    weights = model.weights
    if isinstance(weights, Compiled):
        write_files(path, weights.full)
    if isinstance(weights, Compiled | Exported):
        write_files(path / folder.GRAPHS, weights.graphs)
    else:
        write_encoder(path, model.method)
        write_heads(path, model.method)
    if model.keys:
        _write_frozen(model.keys.network, path / folder.KEY_GRAPHS, path / folder.KEY_ENCODER)
    if model.sentences:
        _write_frozen(model.sentences.network, path / folder.SENTENCE_GRAPHS, path / folder.SENTENCE_ENCODER)


def _write_frozen(network: Any, as_graphs: Path, on_torch: Path) -> None:
    """It never learns, so its graphs are all that is needed of it."""
    if hasattr(network, "files"):
        write_files(as_graphs, network.files)
    else:
        network.encoder.save(on_torch)


def _read_weights(
    path: Path, manifest: folder.Manifest, settings: TrainingSettings, inventory: Inventory
) -> Weights:
    place, described = path / manifest.weights_folder, (manifest.method, settings, inventory)
    if manifest.runtime == "torch":
        return read_method(place, *described)
    graphs = _files_in(place / folder.GRAPHS, path, manifest)
    if manifest.runtime == "onnx":
        return Exported(*described, graphs)
    encoder = _files_in(path / folder.ENCODER, path, manifest)
    full = {f"{folder.ENCODER}/{name}": content for name, content in encoder.items()}
    return Compiled(*described, {**full, **read_files(path, [folder.HEADS])}, graphs)


def _read_keys(path: Path, manifest: folder.Manifest, precision: str) -> KeyEncoder | None:
    place = path / manifest.weights_folder
    if graphs := _files_in(place / folder.KEY_GRAPHS, path, manifest):
        return KeyEncoder(on_onnxruntime(graphs))
    encoder = place / folder.KEY_ENCODER
    return KeyEncoder.named(str(encoder), precision) if encoder.exists() else None


def _read_sentences(path: Path, manifest: folder.Manifest, precision: str) -> SentenceEncoder | None:
    if graphs := _files_in(path / folder.SENTENCE_GRAPHS, path, manifest):
        return SentenceEncoder(partial(on_onnxruntime, graphs))
    if not (path / folder.SENTENCE_ENCODER).exists():
        return None
    from spanlore.backends.torch.encoder import Encoder
    from spanlore.backends.torch.runner import TorchFrozen

    return SentenceEncoder.of(TorchFrozen(Encoder(str(path / folder.SENTENCE_ENCODER)), precision))


def _files_in(place: Path, path: Path, manifest: folder.Manifest) -> Files:
    """Those that the manifest vouches for. Any others are the user's, and are not handed on."""
    listed = (path / name for name in manifest.checksums)
    return read_files(place, [file.name for file in listed if file.parent == place])
