"""What the wait buys: shorter schedules from a base, and `teach` beside retraining."""

import random
from functools import partial

import spanlore
from benchmarks.inputs import DOMAINS, saved
from benchmarks.suites.bases import SCHEDULES, base, part, trained
from benchmarks.suites.reading import f1

CORRECTIONS = 100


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
