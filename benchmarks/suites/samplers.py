"""Tables 2 and 3 of Yamaguchi et al.: their preset under each sampler, trained to its best."""

import json
from dataclasses import replace
from functools import partial

from benchmarks.bootstrap import as_text, from_text, layer_counts, paired_gain
from benchmarks.inputs import SMALL_ENCODER, headline
from benchmarks.suites.few_shot import with_settings
from benchmarks.suites.scierc import SAMPLERS, scored

SIZES = {
    "small": {"encoder": SMALL_ENCODER, "epochs": 30, "batch_size": 16, "learning_rate": 2e-4},
    "base": {"encoder": "roberta-base", "epochs": 15},
}
VARIANTS = {name: {"sampler": name} for name in SAMPLERS}
VARIANTS |= {f"hard-{count}": {"negatives": count} for count in (10, 100)}
COUNTED = ("entities", "relations")


def sampled(run, settings):
    train, dev, test = (run.data / f"scierc/{split}.jsonl" for split in ("train", "dev", "test"))
    model = run.train(train, "--preset", "span-sampling", "--dev", dev, *run.config(dev_checks=5, **settings))
    best = json.loads(run.python("benchmarks.best_thresholds", model, dev)["stdout"])
    tuned = with_settings(run, model, **best)
    result = {"thresholds": best} | scored(run, tuned, ("dev", "test"))
    counts = {layer: as_text(layer_counts(test, run.work / "test.jsonl", layer)) for layer in COUNTED}
    return result | {
        "test at the preset's thresholds": headline(run.scores("evaluate", model, test)),
        "gold relations of dev": json.loads(run.python("benchmarks.missed_relations", tuned, dev)["stdout"]),
        "counts by document": counts,
    }


def gain(run, size, name):
    """Over no sampling, on test, with each model at its best thresholds."""
    jobs = (f"samplers/{size}/{own}" for own in ("none", name))
    counts = [replace(run, name=job, commands=[]).result(JOBS[job])["counts by document"] for job in jobs]
    return {layer: paired_gain([[from_text(own[layer]) for own in counts]]) for layer in COUNTED}


JOBS = {
    f"samplers/{size}/{name}": partial(sampled, settings=schedule | settings)
    for size, schedule in SIZES.items()
    for name, settings in VARIANTS.items()
}
JOBS |= {
    f"samplers/{size}/gain/{name}": partial(gain, size=size, name=name)
    for size in SIZES
    for name in VARIANTS
    if name != "none"
}
