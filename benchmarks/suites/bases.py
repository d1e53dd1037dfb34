"""The base that several suites start from, and the models that they share."""

import math
import random
from dataclasses import replace

import spanlore
from benchmarks.inputs import saved
from benchmarks.suites.recipe import split

# Documents drawn from each corpus: about 780,000 words in all.
MIXTURE = {
    "pretraining/few-nerd-17-types.conll": 8000,
    "pretraining/few-nerd-36-types.conll": 15000,
    "open-types/multiconer2.jsonl.xz": 4000,
    "open-types/pile-ner.jsonl.xz": 700,
}
DEFINITIONS = "corpora/definitions.jsonl.xz"
# Jobs with one of these in their name start from a base of so many documents.
SAMPLES = {"quick": 6000, "accurate": 3000}
CONLL_SENTENCES = {"train": 200, "dev": 600, "test": 1000}
# The share of the epochs that plain `train` takes, and other settings. "long" is the default.
SCHEDULES = {
    "long": (1, {"frozen_layers": 0, "batch_size": 8, "learning_rate": 5e-5}),
    "three-frozen": (0.55, {"frozen_layers": 3, "batch_size": 4, "learning_rate": 7e-5}),
    "six-frozen": (0.75, {"frozen_layers": 6, "batch_size": 4, "learning_rate": 1e-4}),
}


def mixture(run):
    corpora = [run.work_root / f"mixture-{number}.jsonl" for number in range(len(MIXTURE))]
    for path, (name, count) in zip(corpora, MIXTURE.items(), strict=True):
        if not path.exists():
            saved(random.Random(0).sample(spanlore.read(run.data / name), count), path)
    return corpora


def base(run):
    kb = run.work_root / "definitions.kb"
    run.spanlore("kb", "add", kb, run.data / DEFINITIONS, memo=run.work_root / "models" / "base")
    sample = ("--sample", SAMPLES[form(run)]) if form(run) else ()
    options = ("--kb", kb, *sample, *preset(run))
    return run.train(*mixture(run), *options, verb="pretrain", shared=named(run, "base"))


def form(run):
    return next((own for own in SAMPLES if own in run.name), None)


def preset(run):
    return ("--preset", "accurate") if form(run) == "accurate" else ()


def named(run, model):
    """Keeps apart the models that start from different bases."""
    return f"{form(run)}-{model}" if form(run) else model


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
