"""Entity F1 of the default method."""

from functools import partial

import spanlore
from benchmarks.inputs import DOMAINS, as_paragraphs, as_typed, headline, saved


def crossner_model(run, domain):
    return run.train(run.data / "crossner" / domain / "train.conll", shared=f"crossner-{domain}")


def crossner(run, domain):
    model, test = crossner_model(run, domain), run.data / "crossner" / domain / "test.conll"
    raw = saved(map(as_typed, spanlore.read(test)), run.work / "raw.jsonl")
    return {
        name: headline(run.scores("evaluate", model, gold)) for name, gold in (("tokens", test), ("raw", raw))
    }


def paragraphs(run):
    """A model trained on lone sentences, given raw text in which it must find the sentences itself."""
    model = crossner_model(run, "ai")
    sentences = [as_typed(document) for document in spanlore.read(run.data / "crossner/ai/dev.conll")]
    inputs = {"sentences": sentences, "paragraphs": as_paragraphs(sentences, 20)}
    return {
        name: headline(run.scores("evaluate", model, saved(documents, run.work / f"{name}.jsonl")))
        for name, documents in inputs.items()
    }


def chinese(run):
    def raw(split):
        return [as_typed(d, spaced=False) for d in spanlore.read(run.data / f"chinese-resume/{split}.conll")]

    model = run.train(saved(raw("train")[:500], run.work / "train.jsonl"))
    return headline(run.scores("evaluate", model, saved(raw("test"), run.work / "test.jsonl")))


JOBS = {
    **{f"crossner/{domain}": partial(crossner, domain=domain) for domain in DOMAINS},
    "paragraphs": paragraphs,
    "chinese": chinese,
}
