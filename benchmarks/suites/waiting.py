"""What the wait buys: shorter schedules from a base, and `teach` beside retraining."""

import math
import random
from functools import partial

import spanlore
from benchmarks.inputs import DOMAINS, saved
from benchmarks.suites.reading import base, f1
from benchmarks.suites.recipe import split

CONLL_SENTENCES = {"train": 200, "dev": 600, "test": 1000}
# The share of the epochs that plain `train` takes, and other settings.
SCHEDULES = {
    "long": (1, {"frozen_layers": 0, "batch_size": 8, "learning_rate": 5e-5}),
    "three-frozen": (0.55, {"frozen_layers": 3, "batch_size": 4, "learning_rate": 7e-5}),
    "six-frozen": (0.75, {"frozen_layers": 6, "batch_size": 4, "learning_rate": 1e-4}),
}


def part(run, name, which):
    """Of a CrossNER domain, or a sample of CoNLL-2003."""
    if name != "conll":
        return split(run, name, which)
    whole = spanlore.read(run.data / f"conll2003/{which}.conll")
    return saved(
        random.Random(0).sample(whole, CONLL_SENTENCES[which]), run.work_root / f"conll-{which}.jsonl"
    )


def scheduled(run, name, schedule):
    (share, settings), data = SCHEDULES[schedule], part(run, name, "train")
    epochs = round(share * 150 / math.sqrt(len(spanlore.read(data))))
    model = run.train(data, "--from", base(run), *run.config(epochs=epochs, **settings))
    cost = run.commands[-1]["cpu_seconds"]
    return {"cpu seconds": cost, "dev f1": f1(run, model, part(run, name, "dev"))}


JOBS = {
    f"schedule/quick/{name}/{schedule}": partial(scheduled, name=name, schedule=schedule)
    for name in (*DOMAINS, "conll")
    for schedule in SCHEDULES
}
