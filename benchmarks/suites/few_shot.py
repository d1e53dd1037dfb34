"""The template method, beside the tagger and the default, with few examples a type."""

import json
import random
from collections import Counter
from functools import partial

import spanlore
from benchmarks.inputs import headline, saved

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
IN_DOMAIN = {"organisation": 3925, "misc": 1423, "location": 50, "person": 50}


def conll_model(run, method):
    return run.train(run.data / "conll2003/train.conll", *METHODS[method], shared=f"conll-{method}")


def few_shot_model(run, name, shots, method, source):
    options = ("--from", conll_model(run, method)) if source else METHODS[method]
    shared = f"{name}-{shots}-{method}{'-from-conll' if source else ''}"
    return run.train(run.data / f"few-shot/{name}/{shots}-shot.conll", *options, shared=shared)


def few_shot(run, name, **choices):
    return headline(
        run.scores("evaluate", few_shot_model(run, name, **choices), run.data / f"few-shot/{name}/test.conll")
    )


def negatives(run, sampler):
    """The few-shot sets have no dev file, so the sampler is chosen on CrossNER's."""
    folder = run.data / "crossner/music"
    model = run.train(folder / "train.conll", *METHODS["template"], "--sampler", sampler)
    return headline(run.scores("evaluate", model, folder / "dev.conll"))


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
    model = run.train(saved(taken, run.work / "train.jsonl"), *METHODS[method])
    return {"training entities": counts} | run.scores("evaluate", model, run.data / "conll2003/test.conll")


def pruning(run):
    """F1 without pruning, to set beside few-shot/mit-movie/10/template. Pruning plays no part in training."""
    folder = run.data / "few-shot/mit-movie"
    model = run.train(folder / "10-shot.conll", *METHODS["template"], *run.config(prune_below=0))
    return headline(run.scores("evaluate", model, folder / "test.conll"))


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
JOBS |= {
    f"template/negatives/{sampler}": partial(negatives, sampler=sampler) for sampler in ("under", "hard")
}
JOBS |= {
    f"template/in-domain/{method}": partial(in_domain, method=method) for method in ("template", "tagger")
}
JOBS |= {
    "template/conll": lambda run: headline(
        run.scores("evaluate", conll_model(run, "template"), run.data / "conll2003/test.conll")
    ),
    "template/unpruned": pruning,
    "speed/template": scorer_speed,
}
