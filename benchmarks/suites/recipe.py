"""The recommended recipe: pre-training, lookup and calibration; then `suggest`."""

import json
import random
from functools import partial

import spanlore
from benchmarks.inputs import DOMAINS, SMALL_ENCODER, headline, saved
from benchmarks.suites.entities import crossner_model
from benchmarks.suites.few_shot import SHOTS
from benchmarks.suites.lookup import corpus_of, knowledge_base

BASES = {"quick": ("--sample", 6000), "accurate": ("--sample", 6000), "full": ()}
SMALL_RATE = 2e-4  # the default suits a base-size encoder
ADDED = (67, 133, 200)


def split(run, domain, name):
    return run.data / "crossner" / domain / f"{name}.conll"


def tuning(run, size):
    if size == "accurate":
        return "--preset", size
    return run.config(learning_rate=SMALL_RATE) if size == "small" else ()


def base_model(run, size):
    """`small` is `quick` on a small encoder, for jobs that train many times."""
    options = (*BASES["quick"], "--encoder", SMALL_ENCODER) if size == "small" else BASES[size]
    corpora = sorted((run.data / "pretraining").glob("*.conll"))
    how = {"verb": "pretrain", "shared": f"base-{size}", "processes": 2 if size == "full" else 1}
    return run.train(*corpora, *options, *tuning(run, size), **how)


def from_base(run, data, size, *options, name):
    return run.train(data, "--from", base_model(run, size), *tuning(run, size), *options, shared=name)


def domain_model(run, domain, size):
    return from_base(run, split(run, domain, "train"), size, name=f"{domain}-{size}")


def whole_model(run, domain, size):
    options = ("--kb", knowledge_base(run, corpus_of(run, domain)), "--dev", split(run, domain, "dev"))
    return from_base(run, split(run, domain, "train"), size, *options, name=f"{domain}-{size}-whole")


def part(run, domain, size=None, on="dev"):
    model = domain_model(run, domain, size) if size else crossner_model(run, domain)
    return headline(run.scores("evaluate", model, split(run, domain, on)))


def without_label_words(run, domain):
    """Every label reads as the same word, so pre-training can tell the classifier nothing about any one."""
    data, words = split(run, domain, "train"), run.work / "labels.json"
    words.write_text(json.dumps({e.label: "name" for own in spanlore.read(data) for e in own.entities}))
    model = from_base(run, data, "quick", "--labels", words, name=None)
    return headline(run.scores("evaluate", model, split(run, domain, "dev")))


def whole(run, domain, size):
    model = whole_model(run, domain, size)
    unaided = run.scores("evaluate", model, split(run, domain, "dev"), "--no-kb")
    return {
        "dev": json.loads((model / "spanlore.json").read_text())["measurements"]["dev"],
        "dev without lookup": {"entities": unaided["entities"]["f1"]},
        "test": headline(run.scores("evaluate", model, split(run, domain, "test"))),
    }


def few_shot(run, name, size):
    folder = run.data / "few-shot" / name
    model = run.train(folder / "10-shot.conll", "--from", base_model(run, size))
    return headline(run.scores("evaluate", model, folder / "test.conll"))


def retrained(run, domain, size, added, name):
    """A model of the domain's training sentences and `added`."""
    data = saved([*spanlore.read(split(run, domain, "train")), *added], run.work / f"{name}.jsonl")
    return from_base(run, data, size, name=f"{domain}-{size}-{name}")


def f1_on_test(run, domain, model):
    return run.scores("evaluate", model, split(run, domain, "test"))["entities"]["f1"]


def learning_curve(run, domain, choice):
    """Test F1 by the number of sentences added from the dev file, whose labels stand in for a user's."""
    pool = {document.text: document for document in spanlore.read(split(run, domain, "dev"))}
    model, added, rng = domain_model(run, domain, "small"), [], random.Random(run.seed)
    curve = {0: f1_on_test(run, domain, model)}
    for total in ADDED:
        count = total - len(added)
        if choice == "random":
            texts = rng.sample(sorted(pool), count)
        else:
            source = saved((document.unannotated() for document in pool.values()), run.work / "pool.jsonl")
            chosen = run.work / f"suggested-{total}.jsonl"
            run.spanlore("suggest", model, source, "-o", chosen, "--count", count, "--overwrite")
            texts = [document.text for document in spanlore.read(chosen)]
        added += map(pool.pop, texts)
        model = retrained(run, domain, "small", added, f"{choice}-{total}")
        curve[len(added)] = f1_on_test(run, domain, model)
    return curve


JOBS = {}
for name in DOMAINS:
    JOBS[f"recipe/parts/{name}/plain"] = partial(part, domain=name)
    JOBS[f"recipe/parts/{name}/no-label-words"] = partial(without_label_words, domain=name)
    for way in ("random", "suggest"):
        JOBS[f"recipe/curve/{name}/{way}"] = partial(learning_curve, domain=name, choice=way)
for base in BASES:
    for name in DOMAINS:
        JOBS[f"recipe/parts/{name}/{base}"] = partial(part, domain=name, size=base)
        JOBS[f"recipe/no-kb/{name}/{base}"] = partial(part, domain=name, size=base, on="test")
        JOBS[f"recipe/{base}/{name}"] = partial(whole, domain=name, size=base)
    JOBS |= {f"recipe/{base}/{name}": partial(few_shot, name=name, size=base) for name in SHOTS}
