"""A student and a cascade beside their teacher and spaCy, all in int8 but spaCy."""

import json
import random
from functools import partial

import spanlore
from benchmarks.inputs import SMALL_ENCODER, as_typed, saved
from benchmarks.suites.bases import mixture, part, trained
from benchmarks.suites.lookup import corpus_of, knowledge_base

SETS = ("music", "ai", "conll")
BASE_SAMPLE, SENTENCES, EPOCHS = 12_000, 4000, 2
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


def cascade(run, name):
    kb = knowledge_base(run, corpus_of(run, "finance" if name == "conll" else name))
    options = ("--kb", kb, "--from", small_base(run), "--sentences", SENTENCES, "--epochs", EPOCHS)
    options += ("--dev", part(run, name, "dev"), "--cascade")
    return run.train(trained(run, name), *options, verb="distill", shared=f"cascade-{name}")


def making(run, name):
    report = json.loads((cascade(run, name) / "spanlore.json").read_text())["measurements"]["distillation"]
    return report | {"cpu seconds": run.commands[-1]["cpu_seconds"]}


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
    both = run.train(cascade(run, name), "--int8", "--max-loss", 0.03, verb="export")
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
JOBS |= {f"students/quick/{name}": partial(making, name=name) for name in SETS}
JOBS |= {f"speed/students/quick/{name}": partial(speeds, name=name) for name in SETS}
