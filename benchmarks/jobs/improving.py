"""Adding labels to a model. They come from the dev file, and stand in for a user's."""

import random

import spanlore
from benchmarks.inputs import drawn, split
from benchmarks.models import QUICK, SMALL_RATE, few_nerd_base, on_small_encoder, trained
from benchmarks.runner import arms

CORRECTIONS = 100
ADDED = (67, 133, 200)


def teach(run, data_set):
    before, taught = trained(run, data_set), run.work / "taught"
    added = drawn(spanlore.read(split(run, data_set, "dev")), CORRECTIONS, random.Random(run.seed))
    teaching = run.spanlore("teach", before, run.file("corrections", added), "-o", taught, "--overwrite")
    everything = run.file("all", [*spanlore.read(split(run, data_set, "train")), *added])
    retrained = run.train(everything)
    seconds = {"taught": teaching["cpu_seconds"], "retrained": run.commands[-1]["cpu_seconds"]}
    models = {"before": before, "taught": taught, "retrained": retrained}
    return {
        "test f1": {name: run.f1(model, split(run, data_set, "test")) for name, model in models.items()},
        "cpu seconds": seconds,
    }


def learning_curve(run, domain, choice):
    """Test F1 by the number of sentences added, chosen at `random` or by `suggest`."""
    train, dev, test = (split(run, domain, part) for part in ("train", "dev", "test"))
    base = few_nerd_base(run, *QUICK, *on_small_encoder(run))
    options = ("--from", base, *run.config(learning_rate=SMALL_RATE))
    pool = {document.text: document for document in spanlore.read(dev)}
    model, added, rng = run.train(train, *options), [], random.Random(run.seed)
    curve = {0: run.f1(model, test)}
    for total in ADDED:
        count = run.size(total - len(added))
        if choice == "random":
            texts = rng.sample(sorted(pool), count)
        else:
            source = run.file("pool", (document.unannotated() for document in pool.values()))
            chosen = run.output(f"suggested-{total}", "suggest", model, source, "--count", count)
            texts = [document.text for document in spanlore.read(chosen)]
        added += map(pool.pop, texts)
        model = run.train(run.file(f"train-{total}", [*spanlore.read(train), *added]), *options)
        curve[total] = run.f1(model, test)
    return curve


JOBS = {
    "teach": arms(teach, ("music", "ai", "conll")),
    "suggest": arms(learning_curve, ("music", "ai"), ("random", "suggest")),
}
