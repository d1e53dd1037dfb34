"""Time and memory, as ratios within one run. Run these on a quiet machine."""

import json
from itertools import cycle, islice

import spanlore
from benchmarks.inputs import DOMAINS, SMALL_ENCODER, saved
from benchmarks.runner import cost
from spanlore import Document


def training(run, epochs=4):
    """Whole processes: both sides import and load, and only ours also saves its model."""
    data = run.data / "crossner/ai/train.conll"
    plain = cost(run.python("benchmarks.plain_loop", data, "roberta-base", epochs))
    run.train(data, "--epochs", epochs)
    ours = cost(run.commands[-1])
    return {"plain": plain, "default": ours, "ratio": round(plain["seconds"] / ours["seconds"], 2)}


def small_model(run):
    """A small encoder leaves the most room for anything else to show its growth."""
    options = ("--encoder", SMALL_ENCODER, *run.config(learning_rate=2e-4))
    return run.train(run.data / "crossner/ai/train.conll", *options, shared="small")


def extraction(run):
    model = small_model(run)
    texts = [document.text for document in spanlore.read(run.data / "crossner/ai/dev.conll")]

    def extract(name, documents):
        source = saved(documents, run.work / f"{name}.jsonl")
        return cost(run.spanlore("extract", model, source, "-o", run.work / "out.jsonl", "--overwrite"))

    result = {"start-up": extract("start-up", [Document(texts[0])])}
    for size in (350, 3500):
        sentences = list(islice(cycle(texts), size))
        result[f"{size} documents"] = extract(f"documents-{size}", map(Document, sentences))
        result[f"one document of {size} sentences"] = extract(f"book-{size}", [Document(" ".join(sentences))])
    return result


def probe(run, *arguments):
    return json.loads(run.python("benchmarks.knowledge_cost", *arguments)["stdout"])


def knowledge(run):
    """Ten times the size is the five domains' corpora, each twice."""

    def corpus(domain, path):
        if not path.exists():
            saved(spanlore.stream(run.data / f"corpora/wikipedia-{domain}.jsonl.xz"), path)
        return path

    small, large = run.work / "small.kb", run.work / "large.kb"
    add = cost(run.spanlore("kb", "add", small, corpus("ai", run.work / "ai.jsonl")))
    bare = probe(run, "bare_insert", small, run.work / "bare.sqlite")
    for copy in (1, 2):
        for domain in reversed(DOMAINS):
            corpus(domain, run.work / f"large/{copy}-{domain}.jsonl")
    return {
        "add 32 MB": add,
        "bare insert": bare,
        "add 320 MB": cost(run.spanlore("kb", "add", large, run.work / "large")),
        "shortlist milliseconds at 32 and 320 MB": probe(
            run, "shortlists", run.data / "crossner/ai/train.conll", small, large
        ),
    }


JOBS = {
    "speed/training": training,
    "speed/extraction": extraction,
    "speed/knowledge": knowledge,
    "speed/second-pass": lambda run: probe(run, "second_pass", "bert-base-cased"),
}
