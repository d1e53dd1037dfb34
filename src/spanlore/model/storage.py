"""Between a model folder and the parts of a model. An exported one opens without torch."""

import shutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spanlore.core.errors import SpanloreError
from spanlore.core.labels import LabelMeaning
from spanlore.knowledge.retrieval.keys import KeyEncoder
from spanlore.methods.catalogue import KINDS, Predictor
from spanlore.model import folder
from spanlore.model.provenance import Provenance
from spanlore.report.card import model_card

if TYPE_CHECKING:
    from spanlore.methods.catalogue import Method


@dataclass(frozen=True)
class Parts:
    """An exported model has no `method`, since it cannot learn. `write_weights` fills a folder."""

    predictor: Predictor
    method: "Method | None"
    write_weights: Callable[[Path], None]

    @classmethod
    def of(cls, method: "Method", keys: KeyEncoder | None) -> "Parts":
        from safetensors.torch import save_file

        from spanlore.backends.torch.runner import TorchKeys

        def write_weights(path: Path) -> None:
            method.encoder.save(path / folder.ENCODER)
            save_file(method.heads.state_dict(), path / folder.HEADS)
            if keys and isinstance(keys.network, TorchKeys):
                keys.network.encoder.save(path / folder.KEY_ENCODER)

        method.encoder.set_precision(method.settings.precision)
        return cls(method.predictor, method, write_weights)


def write_model(path: Path, parts: Parts, provenance: Provenance, overwrite: bool) -> None:
    manifest = folder.Manifest(
        method=parts.predictor.name,
        runtime="torch" if parts.method else "onnx",
        settings=parts.predictor.settings.model_dump(),
        inventory=parts.predictor.inventory.model_dump(),
        knowledge_base=provenance.knowledge_base,
        calibration=dict(provenance.calibration),
        measurements=provenance.measurements,
    )
    with folder.writing(path, manifest, overwrite) as draft:
        parts.write_weights(draft)
        provenance.write(draft)
        (draft / folder.CARD).write_text(
            model_card(manifest.model_dump()), encoding="utf-8", errors="replace"
        )


def read_model(path: Path, changes: Mapping[str, Any]) -> tuple[Parts, Provenance]:
    """`changes` holds settings that replace the stored ones."""
    manifest = folder.read_manifest(path)
    if manifest.method not in KINDS:
        raise SpanloreError(f"uses an unknown method, {manifest.method!r}. Upgrade spanlore.", str(path))
    kind = KINDS[manifest.method]
    try:
        known = {name: value for name, value in changes.items() if name in kind.settings.model_fields}
        settings, inventory = kind.settings(**manifest.settings | known), kind.inventory(**manifest.inventory)
        opener = exported_parts if manifest.runtime == "onnx" else _trainable
        parts, keys = opener(path, manifest.method, settings, inventory)
        return parts, Provenance.read(path, manifest, keys)
    except (ValueError, KeyError, RuntimeError) as error:
        raise folder.damaged(path, "its files do not fit one another") from error


def with_labels(method: "Method", labels: Mapping[str, LabelMeaning], **facts: Any) -> "Method":
    """The same encoder under heads that also have `labels`. `facts` replace those of the inventory."""
    old = method.inventory
    given = {label: meaning for label, meaning in labels.items() if meaning != LabelMeaning()}
    settings = method.settings.model_copy(update={"labels": method.settings.labels | given})
    inventory = old.model_copy(update={"labels": sorted({*old.labels, *labels})} | facts)
    wider: Any = KINDS[method.predictor.name].build(method.encoder, settings, inventory)
    wider.inherit(method)
    wider.heads.to(method.encoder.device).eval()
    result: Method = wider
    return result


def takes_labels_by_words(method: "Method | None") -> bool:
    return method is not None and (
        method.predictor.name == "template" or getattr(method.inventory, "worded", False)
    )


def _trainable(path: Path, name: str, settings: Any, inventory: Any) -> tuple[Parts, KeyEncoder | None]:
    from safetensors.torch import load_file

    from spanlore.backends.torch.encoder import Encoder
    from spanlore.backends.torch.hardware import best_device

    method = KINDS[name].build(
        Encoder(str(path / folder.ENCODER), KINDS[name].generative), settings, inventory
    )
    method.heads.load_state_dict(load_file(path / folder.HEADS))
    searches = (path / folder.KEY_ENCODER).exists()
    keys = KeyEncoder.named(str(path / folder.KEY_ENCODER), settings.precision) if searches else None
    return Parts.of(method.to(best_device()).eval(), keys), keys


def exported_parts(path: Path, name: str, settings: Any, inventory: Any) -> tuple[Parts, KeyEncoder | None]:
    from spanlore.backends.onnx import OnnxNetwork
    from spanlore.methods.span.prediction import SpanPredictor
    from spanlore.methods.tagger.prediction import TaggerPredictor

    path = path.resolve()
    predictor = (SpanPredictor if name == "span" else TaggerPredictor)(
        OnnxNetwork(path / folder.GRAPHS), settings, inventory
    )
    keys = KeyEncoder(OnnxNetwork(path / folder.KEY_GRAPHS)) if (path / folder.KEY_GRAPHS).exists() else None
    return Parts(predictor, None, lambda target: copy_graphs(path, target)), keys


def copy_graphs(source: Path, target: Path) -> None:
    for name in (folder.GRAPHS, folder.KEY_GRAPHS):
        if (source / name).exists():
            shutil.copytree(source / name, target / name)
