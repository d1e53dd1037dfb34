"""Tables 2 and 3 of Yamaguchi et al.: their preset under each sampler, trained to its best."""

import json
from functools import partial

from benchmarks.inputs import SMALL_ENCODER
from benchmarks.suites.few_shot import with_settings
from benchmarks.suites.scierc import SAMPLERS, scored

SIZES = {
    "small": {"encoder": SMALL_ENCODER, "epochs": 30, "batch_size": 16, "learning_rate": 2e-4},
    "base": {"encoder": "roberta-base", "epochs": 15},
}
VARIANTS = {name: {"sampler": name} for name in SAMPLERS}
VARIANTS |= {f"hard-{count}": {"negatives": count} for count in (10, 100)}


def sampled(run, settings):
    train, dev = (run.data / f"scierc/{split}.jsonl" for split in ("train", "dev"))
    model = run.train(train, "--preset", "span-sampling", "--dev", dev, *run.config(dev_checks=5, **settings))
    best = json.loads(run.python("benchmarks.best_thresholds", model, dev)["stdout"])
    return {"thresholds": best} | scored(run, with_settings(run, model, **best), ("dev", "test"))


JOBS = {
    f"samplers/{size}/{name}": partial(sampled, settings=schedule | settings)
    for size, schedule in SIZES.items()
    for name, settings in VARIANTS.items()
}
