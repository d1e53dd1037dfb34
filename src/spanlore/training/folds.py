"""Scores and calibration without a dev file: each document is predicted by a model that never saw it."""

import random
from dataclasses import replace
from itertools import chain

from spanlore import formats
from spanlore.core.errors import Notices, SpanloreError
from spanlore.scoring import Pair, Scores
from spanlore.scoring.calibration import Calibration
from spanlore.scoring.intervals import with_intervals
from spanlore.stages.calibration import calibrated
from spanlore.training.fitting import calibration_for, fit, saved_as, say
from spanlore.training.loop import is_main_process
from spanlore.training.plan import Plan
from spanlore.training.run_files import remove_run_files


def cross_validate(plan: Plan, folds: int, notices: Notices) -> tuple[Scores, dict[str, Calibration]]:
    layouts = list(chain(*plan.corpora))
    # Copies of a text stay together, or a model would be tested on what it learnt.
    texts = list(dict.fromkeys(layout.document.text for layout in layouts))
    if not 2 <= folds <= len(texts):
        raise SpanloreError(
            f"--folds is {folds}. Give from 2 to the number of different documents, {len(texts)}."
        )
    random.Random(plan.settings.seed).shuffle(texts)
    fold_of = {text: number % folds for number, text in enumerate(texts)}
    base = plan.base.method.encoder.fingerprint() if plan.base else ""
    pairs: list[Pair] = []
    for fold in range(folds):
        say(plan, f"Fold {fold + 1} of {folds}")
        held_out = [layout.document for layout in layouts if fold_of[layout.document.text] == fold]
        saved = saved_as(plan, f"{base}{fold}/{folds}", (layout.document for layout in layouts), ".jsonl")
        if saved and saved.exists():
            found = list(formats.stream(saved, "jsonl"))
        else:
            rest = [layout for layout in layouts if fold_of[layout.document.text] != fold]
            if not any(next(layout.document.spans(), None) for layout in rest):
                raise SpanloreError("all the labelled spans lie in one fold. Label more documents.")
            model = fit(replace(plan, corpora=[rest]), Notices())
            found = list(replace(model, calibration={}).annotate(held_out))
            if saved and plan.output and is_main_process():
                formats.write(found, saved, overwrite=True)
                remove_run_files(plan.output, "*.safetensors")
        pairs += zip(held_out, found, strict=True)
    symmetric = getattr(plan.settings, "symmetric", ())
    calibration = calibration_for(plan, pairs, symmetric, notices)
    pairs = [(gold, calibrated(found, calibration)) for gold, found in pairs]
    return with_intervals(pairs, symmetric), calibration
