"""The one migration of model folders, from format versions 1 and 2. It runs in memory, as a folder is opened."""

import json
import re
import zlib
from pathlib import Path, PurePath
from typing import Any

from spanlore.formats.jsonl import from_bytes
from spanlore.methods.span.relation_types import types_in

STUDENT = "student"  # a cascade opens as its teacher, and under this name inside its folder as its student
_TEACHER = "teacher"
# What a model did that was saved before it had the setting.
_EARLIER = {"abbreviations": False, "attributes": False}
_EARLIER_BY_METHOD: dict[str, dict[str, Any]] = {
    "span": dict.fromkeys(("recurring_names", "caseless_share", "invented_share", "teaching_epochs"), 0)
    | dict.fromkeys(("mark_capitals", "pair_markers", "treebank_brackets"), False),
    "tagger": {"share_passages": False, "examples_as_knowledge": True},
}
_REMOVED = (
    "attention",
    "raw_knowledge",
    "sentence_query",
    "reread_below",
    "second_pass_share",
    "hidden_pieces",
)
_REMOVED_FROM_SPAN = ("lookup", "passages", "passage_pieces", "labelled_knowledge")
# Version 2 stored the default cues as if the user had given them. These are the checksums of those lists.
_DEFAULT_CUES = {
    "negated_before": 490200172,
    "negated_after": 2914962209,
    "uncertain_before": 2862591455,
    "uncertain_after": 3523514625,
    "ignored": 2446623652,
    "scope_ends": 1165457701,
    "joiners": 2332619418,
    "clause_openers": 3141036417,
}
_UNEDITED_CARD = re.compile(
    rb"---\s+library_name: spanlore\s+pipeline_tag: \S+\s+---\s+# A spanlore extractor\s+?(    .*\n)+\s+"
    rb"Open it with .*\s+It suits text .*\n.*\n.* if that data is private\.\s*"
)


def migrated(stored: dict[str, Any], folder: Path, as_student: bool) -> dict[str, Any]:
    """A stored manifest as today's."""
    if stored.get("is_cascade"):
        stored = _student_of(stored) if as_student else _teacher_of(stored, folder)
    settings = _EARLIER | _EARLIER_BY_METHOD.get(stored["method"], {}) | stored["settings"]
    settings["cues"] = {
        name: phrases
        for name, phrases in settings.get("cues", {}).items()
        if zlib.crc32(json.dumps(phrases).encode()) != _DEFAULT_CUES[name]
    }
    stored = stored | {"settings": {name: value for name, value in settings.items() if name not in _REMOVED}}
    if stored["method"] == "span":
        _migrate_span_model(stored, folder)
    else:
        stored["settings"].pop("sampler", None)  # the template method had one
    if absolute := stored.get("knowledge_base"):
        paths = [
            PurePath(path)
            for path in (stored.get("knowledge_base_from_here"), Path(absolute).absolute())
            if path
        ]
        stored["knowledge_base"] = {"name": paths[0].name, "routes": [path.parent.parts for path in paths]}
    if (card := folder / "README.md").is_file() and _UNEDITED_CARD.fullmatch(content := card.read_bytes()):
        stored["card_checksum"] = zlib.crc32(content)
    return stored


def migrated_heads(weights: dict[str, Any], method: str) -> dict[str, Any]:
    """A span model that read passages added a vector to all its input, which becomes that of every letter case.

    What its labels' words implied becomes part of their weights.
    """
    if method == "span" and "reader.types" in weights:
        weights["cases.types"] = weights.pop("reader.types")[[0, 0, 0]]
    for name in [name for name in weights if name.endswith(".implied.weight")]:
        layer = name.removesuffix("implied.weight")
        implied = weights.pop(f"{layer}meanings") @ weights.pop(name).T
        weights[f"{layer}weight"] += implied[:, :-1]
        weights[f"{layer}bias"] += implied[:, -1]
    return weights


def _teacher_of(cascade: dict[str, Any], folder: Path) -> dict[str, Any]:
    """The examples and the sentence encoder are the cascade's. Its calibration fits neither model alone."""
    teacher = json.loads((folder / _TEACHER / "spanlore.json").read_bytes())
    kept = {name: teacher[name] for name in ("method", "settings", "inventory", "calibration")}
    return cascade | kept | {"weights_folder": _TEACHER}


def _student_of(cascade: dict[str, Any]) -> dict[str, Any]:
    uses_terms = cascade["inventory"].get("trust") is not None
    return cascade | {"calibration": {}} | ({} if uses_terms else {"knowledge_base": None})


def _migrate_span_model(stored: dict[str, Any], folder: Path) -> None:
    settings, inventory = stored["settings"], stored["inventory"]
    if settings.get("lookup", "passages") == "passages":  # it reads statements now, at their defaults
        del settings["unsure_below"], settings["lookup_budget"]
        if inventory.get("looks_up"):
            inventory["marks_capitals"] = stored.get("runtime") != "onnx"
            if not any(folder.glob("sentence-*")):  # so that it goes on working offline
                settings["sentence_encoder"] = ""
    for name in _REMOVED_FROM_SPAN:
        settings.pop(name, None)
    inventory["maps_scores"] = False  # any calibration was fitted without that
    if "entities_seen" in inventory:  # so that it keeps its threshold, which rose faster with the count
        inventory["entities_seen"] = round(2000 * min(1, inventory["entities_seen"] / 500) ** 2)
    inventory["records_seen"] = 0
    inventory["worded"] = False  # only prompts read label words now
    inventory["label_mapping"] = inventory.pop("stand_ins", {})
    examples = folder / "examples.jsonl"
    if inventory.get("relation_labels") and not inventory["label_mapping"] and examples.is_file():
        files = filter(Path.is_file, (examples, folder / "corrections.jsonl"))
        inventory["relation_types"] = types_in(
            row for file in files for row in from_bytes(file.read_bytes(), file)
        )
