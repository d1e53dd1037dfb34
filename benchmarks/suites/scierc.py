"""Entities, relations and coreference on SciERC."""

from dataclasses import replace
from functools import partial
from itertools import cycle, islice

import spanlore
from benchmarks.bootstrap import f1_intervals
from benchmarks.inputs import SMALL_ENCODER, headline, saved
from benchmarks.runner import cost
from spanlore import Document

SAMPLERS = ("none", "under", "over", "hard", "hard+over")
SYMMETRIC = ("COMPARE", "CONJUNCTION")
SHORT = ("--encoder", SMALL_ENCODER, "--epochs", 6)
SMALL_RATE = 2e-4  # a small encoder needs larger steps than the default, which suits base size


def scored(run, model, splits):
    result = {}
    for split in splits:
        gold, predicted = run.data / f"scierc/{split}.jsonl", run.work / f"{split}.jsonl"
        run.spanlore("extract", model, gold, "-o", predicted, "--overwrite")
        result[split] = headline(run.scores("score", gold, predicted)) | {
            "intervals": f1_intervals(gold, predicted),
            "relations, two labels either way": spanlore.score(gold, predicted, symmetric=SYMMETRIC)[
                "relations"
            ]["f1"],
        }
    return result


def default_model(run):
    return run.train(run.data / "scierc/train.jsonl", shared="scierc")


def small(run, **settings):
    config = run.config(learning_rate=SMALL_RATE, **settings)
    return scored(run, run.train(run.data / "scierc/train.jsonl", *SHORT, *config), ("dev",))


def layers_cost(run):
    """Against a model of entities alone, whose time does not depend on how well it has learnt."""
    documents = spanlore.read(run.data / "scierc/train.jsonl")[:40]
    entities = saved(
        (replace(d, relations=None, clusters=None) for d in documents), run.work / "entities.jsonl"
    )
    models = {"entities": run.train(entities, "--epochs", 1), "all layers": default_model(run)}
    test, out = run.data / "scierc/test.jsonl", ("-o", run.work / "out.jsonl", "--overwrite")
    result = {name: cost(run.spanlore("extract", model, test, *out)) for name, model in models.items()}
    words = islice(cycle(" ".join(document.text for document in spanlore.read(test)).split()), 50_000)
    book = saved([Document(" ".join(words))], run.work / "book.jsonl")
    return result | {"50,000 words": cost(run.spanlore("extract", models["all layers"], book, *out))}


def facts_cost(run):
    result = {}
    for mentions in (250_000, 1_000_000):
        run.python("benchmarks.facts_cost", mentions, source := run.work / f"{mentions}.jsonl")
        result[mentions] = cost(run.spanlore("facts", source, "-o", run.work / "facts.csv", "--overwrite"))
    return result


JOBS = {
    "speed/facts": facts_cost,
    "scierc/default": lambda run: scored(run, default_model(run), ("dev", "test")),
    "scierc/no-markers": lambda run: scored(
        run, run.train(run.data / "scierc/train.jsonl", *run.config(pair_markers=False)), ("dev", "test")
    ),
    **{f"scierc/choice/{name}": partial(small, sampler=name, sample_feeds_pruner=True) for name in SAMPLERS},
    "scierc/choice/hard-no-easy": partial(small, sampler="hard", easy_negatives=0, sample_feeds_pruner=True),
    "scierc/choice/hard-full-pruner": partial(small, sampler="hard", sample_feeds_pruner=False),
    "scierc/choice/no-pair-features": partial(small, pair_features=False),
    "scierc/choice/coreference-update": partial(small, coreference_update=True),
    "speed/layers": layers_cost,
}
