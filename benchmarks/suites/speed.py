"""Time and memory, as ratios within one run. Run these on a quiet machine."""

from itertools import cycle, islice

import spanlore
from benchmarks.inputs import saved
from spanlore import Document

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def cost(measured):
    return {name: measured[name] for name in ("seconds", "peak_megabytes")}


def training(run, epochs=3):
    """Whole processes: both sides import and load, and only ours also saves its model."""
    data = run.data / "crossner/ai/train.conll"
    plain = cost(run.python("benchmarks.plain_loop", data, "roberta-base", epochs))
    run.train(data, "--epochs", epochs)
    ours = cost(run.commands[-1])
    return {"plain": plain, "spanlore": ours, "ratio": round(plain["seconds"] / ours["seconds"], 2)}


def extraction(run):
    """A small encoder leaves the most room for anything else to show its growth."""
    model = run.train(run.data / "crossner/ai/train.conll", "--encoder", SMALL_ENCODER)
    texts = [document.text for document in spanlore.read(run.data / "crossner/ai/dev.conll")]

    def extract(name, documents):
        source = saved(documents, run.work / f"{name}.jsonl")
        return cost(run.spanlore("extract", model, source, "-o", run.work / "out.jsonl", "--overwrite"))

    result = {"start-up": extract("start-up", [Document(texts[0])])}
    for size in (500, 5000):
        sentences = list(islice(cycle(texts), size))
        result[f"{size} documents"] = extract(f"documents-{size}", map(Document, sentences))
        result[f"one document of {size} sentences"] = extract(f"book-{size}", [Document(" ".join(sentences))])
    return result


JOBS = {"speed/training": training, "speed/extraction": extraction}
