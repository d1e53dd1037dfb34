"""The default recipe: a base that has learnt many types, reading and any letter case; and what lookup adds."""

import random

import spanlore
from benchmarks.inputs import saved

# Documents drawn from each corpus: about 780,000 words in all.
MIXTURE = {
    "pretraining/few-nerd-17-types.conll": 8000,
    "pretraining/few-nerd-36-types.conll": 15000,
    "open-types/multiconer2.jsonl.xz": 4000,
    "open-types/pile-ner.jsonl.xz": 700,
}
DEFINITIONS = "corpora/definitions.jsonl.xz"


def base(run):
    corpora = [
        saved(
            random.Random(0).sample(spanlore.read(run.data / name), count),
            run.work_root / f"mixture-{number}.jsonl",
        )
        for number, (name, count) in enumerate(MIXTURE.items())
    ]
    kb = run.work_root / "definitions.kb"
    run.spanlore("kb", "add", kb, run.data / DEFINITIONS, memo=run.work_root / "models" / "base")
    return run.train(*corpora, "--kb", kb, verb="pretrain", shared="base")


def pretraining(run):
    base(run)
    return run.commands[-1]


JOBS = {"reading/base": pretraining}
