"""The recommended recipe: pre-training, lookup and calibration; then `teach` and `suggest`."""

import random
from functools import partial

import spanlore
from benchmarks.inputs import DOMAINS, headline, saved
from benchmarks.suites.entities import crossner_model
from benchmarks.suites.few_shot import SHOTS
from benchmarks.suites.lookup import corpus_of, knowledge_base

BASES = {"quick": ("--sample", 6000), "full": ()}
TAUGHT, ROUND, ROUNDS = 100, 50, 4


def split(run, domain, name):
    return run.data / "crossner" / domain / f"{name}.conll"


def base_model(run, size):
    corpora = sorted((run.data / "pretraining").glob("*.conll"))
    return run.train(*corpora, *BASES[size], verb="pretrain", shared=f"base-{size}")


def domain_model(run, domain, size, lookup=False):
    options = ("--from", base_model(run, size))
    if lookup:
        options += ("--kb", knowledge_base(run, corpus_of(run, domain)))
    name = f"{domain}-{size}{'-lookup' if lookup else ''}"
    return run.train(split(run, domain, "train"), *options, shared=name)


def part(run, domain, size=None, lookup=False):
    model = domain_model(run, domain, size, lookup) if size else crossner_model(run, domain)
    return headline(run.scores("evaluate", model, split(run, domain, "dev")))


def whole(run, domain, size):
    options = ("--from", base_model(run, size), "--kb", knowledge_base(run, corpus_of(run, domain)))
    model = run.train(split(run, domain, "train"), *options, "--dev", split(run, domain, "dev"))
    return headline(run.scores("evaluate", model, split(run, domain, "test")))


def few_shot(run, name, size):
    folder = run.data / "few-shot" / name
    model = run.train(folder / "10-shot.conll", "--from", base_model(run, size))
    return headline(run.scores("evaluate", model, folder / "test.conll"))


def retrained(run, domain, added, name):
    """A model of the domain's training sentences and `added`."""
    data = saved([*spanlore.read(split(run, domain, "train")), *added], run.work / f"{name}.jsonl")
    return run.train(data, "--from", base_model(run, "quick"), shared=f"{domain}-{name}")


def f1_on_test(run, domain, model):
    return run.scores("evaluate", model, split(run, domain, "test"))["entities"]["f1"]


def teaching(run, domain):
    before, taught = domain_model(run, domain, "quick"), run.work / "taught"
    added = random.Random(run.seed).sample(spanlore.read(split(run, domain, "dev")), TAUGHT)
    corrections = saved(added, run.work / "corrections.jsonl")
    seconds = {"taught": run.spanlore("teach", before, corrections, "-o", taught, "--overwrite")["seconds"]}
    models = {"before": before, "taught": taught, "retrained": retrained(run, domain, added, "retrained")}
    seconds["retrained"] = run.commands[-1]["seconds"]
    return {
        "f1": {name: f1_on_test(run, domain, model) for name, model in models.items()},
        "seconds": seconds,
    }


def learning_curve(run, domain, choice):
    """Test F1 by the number of sentences added from the dev file, whose labels stand in for a user's."""
    pool = {document.text: document for document in spanlore.read(split(run, domain, "dev"))}
    model, added, rng = domain_model(run, domain, "quick"), [], random.Random(run.seed)
    curve = {0: f1_on_test(run, domain, model)}
    for turn in range(ROUNDS):
        if choice == "random":
            texts = rng.sample(sorted(pool), ROUND)
        else:
            source = saved((document.unannotated() for document in pool.values()), run.work / "pool.jsonl")
            chosen = run.work / f"suggested-{turn}.jsonl"
            run.spanlore("suggest", model, source, "-o", chosen, "--count", ROUND, "--overwrite")
            texts = [document.text for document in spanlore.read(chosen)]
        added += map(pool.pop, texts)
        model = retrained(run, domain, added, f"{choice}-{len(added)}")
        curve[len(added)] = f1_on_test(run, domain, model)
    return curve


JOBS = {"recipe/teach": partial(teaching, domain="music")}
for way in ("random", "suggest"):
    JOBS[f"recipe/curve/{way}"] = partial(learning_curve, domain="music", choice=way)
for name in DOMAINS:
    JOBS[f"recipe/parts/{name}/plain"] = partial(part, domain=name)
for base in BASES:
    for name in DOMAINS:
        JOBS[f"recipe/parts/{name}/{base}"] = partial(part, domain=name, size=base)
        JOBS[f"recipe/parts/{name}/{base}-lookup"] = partial(part, domain=name, size=base, lookup=True)
        JOBS[f"recipe/{base}/{name}"] = partial(whole, domain=name, size=base)
    JOBS |= {f"recipe/{base}/{name}": partial(few_shot, name=name, size=base) for name in SHOTS}
