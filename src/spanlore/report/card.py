"""A model card, in the form that the Hugging Face Hub shows."""

import json
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any


def model_card(manifest: Mapping[str, Any]) -> str:
    inventory, encoder = manifest["inventory"], PurePath(manifest["settings"]["encoder"] or "").name
    facts = {
        "method": manifest["method"],
        "runtime": manifest["runtime"],
        "encoder": encoder,
        "entity labels": inventory["labels"],
        "relation labels": inventory.get("relation_labels", []),
        "records and their roles": inventory.get("record_roles", {}),
        "coreference": inventory.get("coreference", False),
        "looks names up": manifest["knowledge_base"] is not None,
        "calibrated scores": bool(manifest["calibration"]),
    }
    for layer, result in manifest["measurements"].get("cross_validation", {}).items():
        facts[f"{layer} F1 by cross-validation"] = round(result["f1"], 3)
    # As indented JSON values, so that no label can turn into markup.
    table = "".join(f"    {name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in facts.items())
    return f"""---
library_name: spanlore
pipeline_tag: token-classification
---

# A spanlore extractor

{table}
Open it with `spanlore.load(FOLDER_OR_HUB_NAME).extract(text)`.

It suits text like its training examples; measure it on your own with `spanlore evaluate`. The encoder's licence
applies to its weights. A folder with `examples.jsonl` holds its training sentences;
`spanlore export` makes one without.
"""
