"""Exported and distilled models beside their peers, on CrossNER's music domain as raw sentences."""

import json
from itertools import cycle, islice

import spanlore
from benchmarks.inputs import as_typed, saved
from benchmarks.runner import cost
from benchmarks.suites.lookup import corpus_of, knowledge_base
from benchmarks.suites.recipe import domain_model, whole_model
from benchmarks.suites.speed import small_model
from spanlore import Document

DOMAIN = "music"
PEER_EPOCHS = 15  # as many as the default takes


def split(run, name):
    return run.data / "crossner" / DOMAIN / f"{name}.conll"


def raw(run, name):
    return saved(map(as_typed, spanlore.read(split(run, name))), run.work_root / f"{DOMAIN}-{name}.jsonl")


def kb(run):
    return knowledge_base(run, corpus_of(run, DOMAIN))


def int8(run, model, name):
    return run.train(model, "--int8", verb="export", shared=f"{DOMAIN}-{name}-int8")


def teacher(run):
    return domain_model(run, DOMAIN, "quick")


def student(run):
    return run.train(teacher(run), "--kb", kb(run), verb="distill", shared=f"{DOMAIN}-student")


def reader(run):
    return whole_model(run, DOMAIN, "quick")


def peers(run):
    folder = run.work_root / "models" / f"{DOMAIN}-peers"
    tagging = (split(run, "train"), "roberta-base", PEER_EPOCHS, folder / "tagger", "auto")
    run.python("benchmarks.plain_loop", *tagging, memo=folder)
    run.python("benchmarks.spacy_peer", raw(run, "train"), folder / "spacy", memo=folder)
    return [
        f"pipeline=pipeline:{folder / 'tagger'}",
        f"pipeline at its best=best-pipeline:{folder / 'tagger'}",
        f"spaCy=spacy:{folder / 'spacy'}",
    ]


def compared(run, *contenders):
    return json.loads(run.python("benchmarks.throughput", raw(run, "test"), *contenders)["stdout"])


def against_peers(run):
    models = {
        "unexported": teacher(run),
        "int8": int8(run, teacher(run), "teacher"),
        "distilled int8": int8(run, student(run), "student"),
    }
    return compared(run, *peers(run), *(f"{name}=spanlore:{model}" for name, model in models.items()))


def budgets(run):
    model = int8(run, reader(run), "lookup")
    return compared(
        run, *(f"{kind}={kind}:{model}" for kind in ("no-lookup", "budget-1", "budget-2", "budget-4"))
    )


def start_up(run, repeats=5):
    """The quickest of several starts, each with a command of its own so that none is skipped as done."""
    model = int8(run, teacher(run), "teacher")
    ours, bare = [], []
    for turn in range(repeats):
        ours.append(run.spanlore("extract", model, "--text", f"Queen played {turn} songs.")["seconds"])
        bare.append(run.python("benchmarks.bare_start", next(model.rglob("encoder.onnx")), turn)["seconds"])
    return {"extract": min(ours), "bare": min(bare), "ratio": round(min(ours) / min(bare), 2)}


def large_job(run):
    """A small model and short documents, beside which any memory kept for each document shows most."""
    model, result = run.train(small_model(run), "--int8", verb="export", shared="small-int8"), {}
    texts = sorted((document.text for document in spanlore.read(raw(run, "test"))), key=len)[:100]
    for size in (10_000, 100_000):
        documents = (Document(f"{text} ({n})") for n, text in enumerate(islice(cycle(texts), size)))
        source, out = saved(documents, run.work / f"{size}.jsonl"), run.work / "out.jsonl"
        result[f"{size} documents"] = cost(run.spanlore("extract", model, source, "-o", out, "--overwrite"))
    return result | {"words a document": 1 + sum(len(text.split()) for text in texts) / len(texts)}


def service(run, model, requests):
    return json.loads(run.python("benchmarks.service_load", model, raw(run, "test"), requests)["stdout"])


JOBS = {
    "speed/peers": against_peers,
    "speed/budgets": budgets,
    "speed/start-up": start_up,
    "speed/large-job": large_job,
    "speed/service/unexported": lambda run: service(run, teacher(run), 1000),
    "speed/service/edits": lambda run: json.loads(run.python("benchmarks.edit_cost")["stdout"]),
    "speed/service/small": lambda run: service(run, small_model(run), 20_000),
}
