"""The template method, beside the tagger and the default, with few examples a type."""

import json
import os
import random
import shutil
from collections import Counter
from functools import partial

import spanlore
from benchmarks.inputs import CONLL_BERT, headline, saved
from spanlore.model.folder import MANIFEST

METHODS = {
    "template": ("--method", "template"),
    "tagger": ("--method", "tagger", "--encoder", "bert-base-cased"),
    "span": (),
}
SHOTS = {
    "mit-movie": (10, 20, 50, 100, 200, 500),
    "mit-restaurant": (10, 20, 50, 100, 200, 500),
    "atis": (10, 20, 50),
}
DEV_SENTENCES = 150
# A third of the default schedule, so its steps are smaller and bolder.
ONE_PASS = {"epochs": 1, "batch_size": 16, "learning_rate": 1e-4}
MARGINS, CONLL_DEV_SENTENCES = (1, 3, 5), 300
THRESHOLDS = (0.4, 0.1, 0.03)
IN_DOMAIN = {"organisation": 3925, "misc": 1423, "location": 50, "person": 50}


def conll_model(run, method):
    options = (*METHODS[method], *run.config(**ONE_PASS))
    return run.train(run.data / "conll2003/train.conll", *options, shared=f"conll-{method}")


def from_conll(run, method):
    if method == "tagger":
        return "--method", "tagger", "--encoder", CONLL_BERT
    return "--from", conll_model(run, method)


def few_shot_model(run, name, shots, method, source):
    options = from_conll(run, method) if source else METHODS[method]
    shared = f"{name}-{shots}-{method}{'-from-conll' if source else ''}"
    return run.train(run.data / f"few-shot/{name}/{shots}-shot.conll", *options, shared=shared)


def few_shot(run, name, **choices):
    return headline(
        run.scores("evaluate", few_shot_model(run, name, **choices), run.data / f"few-shot/{name}/test.conll")
    )


def with_settings(run, model, **settings):
    """A copy that extracts under other settings, for those that play no part in training."""
    copy = run.work / ",".join(f"{name}={value}" for name, value in settings.items())
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(model, copy, copy_function=os.link)
    manifest = json.loads((copy / MANIFEST).read_text())
    manifest["settings"] |= settings
    (copy / MANIFEST).unlink()
    (copy / MANIFEST).write_text(json.dumps(manifest))
    return copy


def dev_file(run, name):
    """The few-shot sets have none, so sentences of the largest training file stand in."""
    folder = run.data / "few-shot" / name
    seen = {document.text for document in spanlore.read(folder / "10-shot.conll")}
    others = [d for d in spanlore.read(folder / f"{SHOTS[name][-1]}-shot.conll") if d.text not in seen]
    return saved(random.Random(0).sample(others, DEV_SENTENCES), run.work / "dev.jsonl")


def decisions(run, name):
    model, dev = few_shot_model(run, name, 10, "template", source=False), dev_file(run, name)
    models = {"default": model, "paper": with_settings(run, model, margin=0, lead_weight=0)}
    return {rule: headline(run.scores("evaluate", own, dev)) for rule, own in models.items()}


def by_threshold(run, model, dev):
    models = {threshold: with_settings(run, model, threshold=threshold) for threshold in THRESHOLDS}
    return {
        threshold: run.scores("evaluate", own, dev)["entities"]["f1"] for threshold, own in models.items()
    }


def thresholds(run, name):
    return by_threshold(run, few_shot_model(run, name, 10, "span", source=False), dev_file(run, name))


def thresholds_on_crossner(run):
    train, dev = (spanlore.read(run.data / f"crossner/ai/{split}.conll") for split in ("train", "dev"))
    model = run.train(saved(random.Random(0).sample(train, 25), run.work / "train.jsonl"))
    return by_threshold(run, model, saved(dev[:DEV_SENTENCES], run.work / "dev.jsonl"))


def hard_negatives(run, name):
    model = run.train(run.data / f"few-shot/{name}/10-shot.conll", *METHODS["template"], "--sampler", "hard")
    return headline(run.scores("evaluate", model, dev_file(run, name)))


def best_margin(run, model):
    """The model under the margin that is best on part of the dev file, and each margin's F1."""
    pool = spanlore.read(run.data / "conll2003/dev.conll")
    dev = saved(random.Random(0).sample(pool, CONLL_DEV_SENTENCES), run.work / "dev.jsonl")
    models = {margin: with_settings(run, model, margin=margin) for margin in MARGINS}
    on_dev = {margin: run.scores("evaluate", own, dev)["entities"]["f1"] for margin, own in models.items()}
    return models[max(on_dev, key=on_dev.get)], on_dev


def conll(run):
    model, on_dev = best_margin(run, conll_model(run, "template"))
    scores = run.scores("evaluate", model, run.data / "conll2003/test.conll")
    return {"dev f1 by margin": on_dev} | headline(scores)


def in_domain(run, method):
    """Whole sentences, drawn while no type passes its quota, so that no entity goes unlabelled."""
    documents = spanlore.read(run.data / "conll2003/train.conll")
    random.Random(0).shuffle(documents)
    taken, counts = [], Counter()
    for document in documents:
        more = counts + Counter(entity.label for entity in document.entities)
        if document.entities and more <= Counter(IN_DOMAIN):
            taken.append(document)
            counts = more
    model = run.train(saved(taken, run.work / "train.jsonl"), *METHODS[method], "--epochs", 1)
    return {"training entities": counts} | run.scores("evaluate", model, run.data / "conll2003/test.conll")


def pruning(run, sentences=None):
    model = few_shot_model(run, "mit-movie", 10, "template", source=False)
    models = {"default": model, "unpruned": with_settings(run, model, prune_below=0)}
    test = run.data / "few-shot/mit-movie/test.conll"
    if sentences:
        test = saved(random.Random(0).sample(spanlore.read(test), sentences), run.work / "test.jsonl")
    return {name: headline(run.scores("evaluate", own, test)) for name, own in models.items()}


def scorer_speed(run):
    model = few_shot_model(run, "mit-movie", 10, "template", source=False)
    return json.loads(
        run.python("benchmarks.template_cost", model, run.data / "few-shot/mit-movie/test.conll")["stdout"]
    )


JOBS = {
    f"few-shot/{name}/{shots}/{method}{'-from-conll' if source else ''}": partial(
        few_shot, name=name, shots=shots, method=method, source=source
    )
    for name, sizes in SHOTS.items()
    for shots in sizes
    for method in METHODS
    for source in (False, True)
}
for data_set in ("mit-movie", "mit-restaurant"):
    JOBS[f"threshold/{data_set}"] = partial(thresholds, name=data_set)
    JOBS[f"template/dev/{data_set}/decisions"] = partial(decisions, name=data_set)
    JOBS[f"template/dev/{data_set}/hard"] = partial(hard_negatives, name=data_set)
JOBS |= {
    f"template/in-domain/{method}": partial(in_domain, method=method) for method in ("template", "tagger")
}
JOBS |= {
    "threshold/crossner-ai": thresholds_on_crossner,
    "template/conll": conll,
    "template/pruning/sample": partial(pruning, sentences=300),
    "template/pruning/whole": pruning,
    "speed/template": scorer_speed,
}
