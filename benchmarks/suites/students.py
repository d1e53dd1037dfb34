"""A student and a cascade beside their teacher and spaCy, all in int8 but spaCy."""

import json
import random
from functools import partial

import spanlore
from benchmarks.inputs import SMALL_ENCODER, as_typed, saved
from benchmarks.suites.bases import base, mixture, part, trained
from benchmarks.suites.lookup import corpus_of, knowledge_base

SETS = ("music", "ai", "conll")
BASE_SAMPLE, SENTENCES, EPOCHS = 12_000, 4000, 2
OTHER_STARTS = ("distilled", "shallow")
THRESHOLDS = (0.7, 0.8)
WITH_ENTITIES, LEAST_WORDS = 100, 12


def small_base(run):
    options = (
        "--encoder",
        SMALL_ENCODER,
        "--sample",
        BASE_SAMPLE,
        *run.config(learning_rate=2e-4, batch_size=16),
    )
    return run.train(*mixture(run), *options, verb="pretrain", shared="small-base")


def distilled_base(run):
    options = ("--kb", run.work_root / "definitions.kb", "--encoder", SMALL_ENCODER)
    options += ("--sentences", SENTENCES, "--epochs", EPOCHS)
    return run.train(base(run), *options, verb="distill", shared="distilled-base")


STARTS = {
    "pre-trained": lambda run: ("--from", small_base(run)),
    "distilled": lambda run: ("--from", distilled_base(run)),
    "shallow": lambda run: ("--layers", 3),
}


def distilled(run, name, start, *options, shared):
    kb = knowledge_base(run, corpus_of(run, "finance" if name == "conll" else name))
    common = ("--kb", kb, *STARTS[start](run), "--sentences", SENTENCES, "--epochs", EPOCHS)
    common += ("--dev", part(run, name, "dev"))
    return run.train(trained(run, name), *common, *options, verb="distill", shared=shared)


def cascade(run, name):
    return distilled(run, name, "pre-trained", "--cascade", shared=f"cascade-{name}")


def student(run, name, start):
    return distilled(run, name, start, shared=f"student-{name}-{start}")


def making(run, make):
    report = json.loads((make(run) / "spanlore.json").read_text())["measurements"]["distillation"]
    return report | {"cpu seconds": run.commands[-1]["cpu_seconds"]}


def exported(run, model):
    return run.train(
        model, "--int8", "--max-loss", 0.03, verb="export", shared=f"{model.parents[1].name}-int8"
    )


def starts(run, name):
    both = exported(run, cascade(run, name))
    contenders = [f"teacher=spanlore:{both / 'teacher'}", f"pre-trained=cascade:{both},0"]
    contenders += [f"{own}=spanlore:{exported(run, student(run, name, own))}" for own in OTHER_STARTS]
    gold = saved(map(as_typed, spanlore.read(part(run, name, "test"))), run.work / "test.jsonl")
    return json.loads(run.python("benchmarks.throughput", gold, *contenders, "--once")["stdout"])


def sparse(run, test):
    """Four sentences in five are from CoNLL-2003's training file, and hold no entity."""
    rng, news = random.Random(0), spanlore.read(run.data / "conll2003/train.conll")
    seen = {own.text for own in spanlore.read(part(run, "conll", "train"))}
    empty = [
        own for own in news if not own.entities and len(own.words) >= LEAST_WORDS and own.text not in seen
    ]
    mixed = rng.sample([own for own in test if own.entities], WITH_ENTITIES) + rng.sample(
        empty, 4 * WITH_ENTITIES
    )
    return rng.sample(mixed, len(mixed))


def speeds(run, name):
    both = exported(run, cascade(run, name))
    train = saved(map(as_typed, spanlore.read(part(run, name, "train"))), run.work / "train.jsonl")
    run.python("benchmarks.spacy_peer", train, run.work / "spacy")
    contenders = [
        f"teacher=spanlore:{both / 'teacher'}",
        *(f"cascade {own}=cascade:{both},{own}" for own in THRESHOLDS),
        f"student=cascade:{both},0",
        f"spaCy=spacy:{run.work / 'spacy'}",
    ]
    test, result = spanlore.read(part(run, name, "test")), {}
    for text, documents in (("test", test), ("sparse", sparse(run, test))):
        gold = saved(map(as_typed, documents), run.work / f"{text}.jsonl")
        result[text] = json.loads(run.python("benchmarks.throughput", gold, *contenders, "--once")["stdout"])
    return result


JOBS = {"students/base": lambda run: small_base(run) and run.commands[-1]}
JOBS["students/quick/base"] = partial(making, make=distilled_base)
for data_set in SETS:
    JOBS |= {
        f"students/quick/{data_set}": partial(making, make=partial(cascade, name=data_set)),
        **{
            f"students/quick/{data_set}/{own}": partial(
                making, make=partial(student, name=data_set, start=own)
            )
            for own in OTHER_STARTS
        },
        f"speed/students/quick/{data_set}": partial(speeds, name=data_set),
        f"speed/students/quick/{data_set}/starts": partial(starts, name=data_set),
    }
