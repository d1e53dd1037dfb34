"""Time and memory. Run these on a quiet machine, and compare figures only within one run."""

import random
from collections import defaultdict
from itertools import cycle, islice, product

import spanlore
from benchmarks.inputs import raw_text, split
from benchmarks.models import on_small_encoder, trained
from benchmarks.runner import arms, cost
from spanlore import Document, Entity, Relation

STARTS = {1: 5, 400: 3}  # by the number of sentences
MENTIONS_A_DOCUMENT = 10


def small_model(run):
    """A small encoder leaves the most room for anything else to show its cost."""
    return run.train(split(run, "ai", "train"), *on_small_encoder(run))


def int8(run, model, *options):
    return run.model("export", model, "--int8", *options)


def start_up(run, sentences):
    """Whole processes by turns, and the quickest of each."""
    model, test = trained(run, "conll"), raw_text(run, "conll", "test")
    models = {"default": model, "int8 export": int8(run, model)}
    source, times = run.file("texts", spanlore.read(test)[:sentences]), defaultdict(list)
    for turn, name in product(range(run.size(STARTS[sentences])), models):
        run.output(f"{name}-{turn}", "extract", models[name], source)
        times[name].append(run.commands[-1]["seconds"])
    result = {name: {"seconds": min(seconds)} for name, seconds in times.items()}
    if sentences > 1:
        for name in models:
            result[name]["f1"] = run.scores("score", source, run.work / f"{name}-0.jsonl")["entities"]["f1"]
    return result | {"ratio": round(min(times["default"]) / min(times["int8 export"]), 2)}


def training(run):
    """Whole processes: both sides import and load, and only ours also saves its model."""
    data, epochs = split(run, "ai", "train"), 4
    plain = cost(run.python("benchmarks.scripts.plain_loop", data, "roberta-base", epochs))
    run.train(data, "--epochs", epochs)
    return {"plain": plain, "default": cost(run.commands[-1])}


def large_job(run):
    """Short documents, beside which any memory kept for each document shows most."""
    model, result = int8(run, small_model(run)), {}
    texts = sorted((document.text for document in spanlore.read(raw_text(run, "music", "test"))), key=len)
    for count in (10_000, 100_000):
        repeated = islice(cycle(texts[:100]), run.size(count))
        source = run.file(count, (Document(f"{text} ({number})") for number, text in enumerate(repeated)))
        run.output("found", "extract", model, source)
        result[f"{count} documents"] = cost(run.commands[-1])
    return result


def made_up_prediction(number, things, rng):
    """Names recur by a long-tailed law, and most pairs of them are met once."""
    text, entities = "", []
    for label, ending in [("drug", " causes "), ("effect", ". ")] * (MENTIONS_A_DOCUMENT // 2):
        name = f"{label.title()}{int(things ** rng.random())}"
        entities.append(Entity(len(text), len(text) + len(name), label, score=0.9))
        text += name + ending
    pairs = zip(entities[::2], entities[1::2], strict=True)
    return Document(text, number, entities, [Relation(a.span, b.span, "causes", 0.8) for a, b in pairs])


def facts(run):
    result = {}
    for mentions in (250_000, 1_000_000):
        numbers, rng = range(run.size(mentions // MENTIONS_A_DOCUMENT)), random.Random(0)
        source = run.file(mentions, (made_up_prediction(number, mentions / 5, rng) for number in numbers))
        result[mentions] = cost(run.spanlore("facts", source, "-o", run.work / "facts.csv", "--overwrite"))
    return result


JOBS = {
    "speed-start-up": arms(start_up, STARTS),
    "speed-training": arms(training),
    "speed-large-job": arms(large_job),
    "speed-facts": arms(facts),
}
