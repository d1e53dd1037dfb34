"""Scores and calibration without a dev file: each document is predicted by a model that never saw it."""

import random
from typing import NamedTuple

from spanlore import formats
from spanlore.core.errors import Notices, SpanloreError
from spanlore.scoring import Pair, Scores
from spanlore.scoring.calibration import Calibration, fit_layers
from spanlore.scoring.intervals import with_intervals
from spanlore.stages.calibration import calibrated
from spanlore.text.layout import Layout
from spanlore.training.recipe import Recipe


class Validated(NamedTuple):
    scores: Scores
    calibration: dict[str, Calibration]


def cross_validate(layouts: list[Layout], folds: int, recipe: Recipe) -> Validated:
    # Copies of a text stay together, or a model would be tested on what it learnt.
    texts = list(dict.fromkeys(layout.document.text for layout in layouts))
    if not 2 <= folds <= len(texts):
        raise SpanloreError(
            f"--folds is {folds}. Give from 2 to the number of different documents, {len(texts)}."
        )
    random.Random(recipe.settings.seed).shuffle(texts)
    fold_of = {text: number % folds for number, text in enumerate(texts)}
    base = recipe.base.method.encoder.fingerprint() if recipe.base else ""
    pairs: list[Pair] = []
    for fold in range(folds):
        recipe.say(f"Fold {fold + 1} of {folds}")
        held_out = [layout.document for layout in layouts if fold_of[layout.document.text] == fold]
        saved = recipe.scratch(f"{base}{fold}/{folds}", (layout.document for layout in layouts), ".jsonl")
        if saved and saved.exists():
            found = list(formats.stream(saved, "jsonl"))
        else:
            rest = [layout for layout in layouts if fold_of[layout.document.text] != fold]
            if not any(next(layout.document.spans(), None) for layout in rest):
                raise SpanloreError("all the labelled spans lie in one fold. Label more documents.")
            found = list(recipe.fit([rest], [], Notices()).annotate(held_out))
            if saved and recipe.is_main_process:
                formats.write(found, saved, overwrite=True)
                for finished in saved.parent.glob("*.safetensors"):
                    finished.unlink()
        pairs += zip(held_out, found, strict=True)
    calibration = fit_layers(pairs)
    pairs = [(gold, calibrated(found, calibration)) for gold, found in pairs]
    return Validated(with_intervals(pairs, getattr(recipe.settings, "symmetric", ())), calibration)
