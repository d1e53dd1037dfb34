"""What the wait buys: shorter schedules from a base, and `teach` beside retraining."""

import math
import random
from dataclasses import replace
from functools import partial

import spanlore
from benchmarks.inputs import DOMAINS, saved
from benchmarks.suites.reading import base, f1
from benchmarks.suites.recipe import split

CONLL_SENTENCES = {"train": 200, "dev": 600, "test": 1000}
CORRECTIONS = 100
# The share of the epochs that plain `train` takes, and other settings. "long" is the default.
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


def trained(run, name, schedule="long"):
    """The model of the job that measures this schedule."""
    (share, settings), data = SCHEDULES[schedule], part(run, name, "train")
    epochs = round(share * 150 / math.sqrt(len(spanlore.read(data))))
    owner = replace(run, name=f"schedule/quick/{name}/{schedule}")
    return owner.train(data, "--from", base(run), *run.config(epochs=epochs, **settings))


def scheduled(run, name, schedule):
    model = trained(run, name, schedule)
    return {"cpu seconds": run.commands[-1]["cpu_seconds"], "dev f1": f1(run, model, part(run, name, "dev"))}


def teaching(run, name, plain):
    """The corrections are sentences of the dev file."""
    start, data = () if plain else ("--from", base(run)), part(run, name, "train")
    before = run.train(data, shared=f"plain-{name}") if plain else trained(run, name)
    added = random.Random(run.seed).sample(spanlore.read(part(run, name, "dev")), CORRECTIONS)
    corrections, taught = saved(added, run.work / "corrections.jsonl"), run.work / "taught"
    seconds = {
        "taught": run.spanlore("teach", before, corrections, "-o", taught, "--overwrite")["cpu_seconds"]
    }
    retrained = run.train(saved([*spanlore.read(data), *added], run.work / "all.jsonl"), *start)
    seconds["retrained"] = run.commands[-1]["cpu_seconds"]
    models = {"before": before, "taught": taught, "retrained": retrained}
    return {
        "test f1": {own: f1(run, model, part(run, name, "test")) for own, model in models.items()},
        "cpu seconds": seconds,
    }


JOBS = {}
for data_set in (*DOMAINS, "conll"):
    JOBS |= {
        **{
            f"schedule/quick/{data_set}/{own}": partial(scheduled, name=data_set, schedule=own)
            for own in SCHEDULES
        },
        f"teach/quick/{data_set}": partial(teaching, name=data_set, plain=False),
        f"teach/plain/{data_set}": partial(teaching, name=data_set, plain=True),
    }
