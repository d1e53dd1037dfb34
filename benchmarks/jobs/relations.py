"""Entities, relations and coreference on SciERC, and the samplers of Yamaguchi et al."""

from benchmarks.models import SMALL_ENCODER, SMALL_RATE
from benchmarks.runner import arms

SCHEDULES = {
    "base": {"encoder": "roberta-base", "epochs": 15},
    "small": {"encoder": SMALL_ENCODER, "epochs": 30, "batch_size": 16, "learning_rate": SMALL_RATE},
}
SAMPLERS = {name: {"sampler": name} for name in ("none", "under", "over", "hard", "hard+over")}
SAMPLERS |= {f"hard-{count}": {"negatives": count} for count in (10, 100)}


def files(run):
    return (run.data / f"scierc/{part}.jsonl" for part in ("train", "dev", "test"))


def scierc(run):
    train, dev, test = files(run)
    model = run.train(train)
    return {"dev": run.scores("evaluate", model, dev), "test": run.scores("evaluate", model, test)}


def samplers(run, encoder, sampler):
    train, dev, test = files(run)
    config = run.config(dev_checks=5, **SCHEDULES[encoder], **SAMPLERS[sampler])
    return run.scores("evaluate", run.train(train, "--preset", "span-sampling", "--dev", dev, *config), test)


JOBS = {
    "scierc": arms(scierc),
    "samplers": arms(samplers, ["base"], ("none", "hard", "under"))
    | arms(samplers, ["small"], ("none", "hard", "hard-10", "hard-100", "over", "hard+over")),
}
