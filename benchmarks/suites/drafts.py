"""No labels, or few: a token classifier as it stands, and training from drafts."""

import json
import random
from dataclasses import replace
from functools import partial

import spanlore
from benchmarks.inputs import CONLL_BERT, SMALL_ENCODER, as_typed, headline, saved
from benchmarks.suites.recipe import SMALL_RATE, split
from benchmarks.suites.terms import ABSTRACTS, NCBI, file_of, first_abstracts, term_list

CONLL_TAGS = {"per": "PER", "loc": "LOC", "org": "ORG", "mis": "MISC"}
DROPPED, MISTYPED = 1 / 4, 1 / 6
TIMED_SENTENCES, RAW_ABSTRACTS = 400, 200


def tuning(run, size):
    return ("--encoder", SMALL_ENCODER, *run.config(learning_rate=SMALL_RATE)) if size == "small" else ()


def classifier(run, sample):
    """The pipeline takes no tokens, so both read the sentences as typed."""
    sentences = [
        replace(own, entities=[replace(e, label=CONLL_TAGS[e.label[:3]]) for e in own.entities])
        for own in map(as_typed, spanlore.read(run.data / "conll2003/test.conll"))
    ]
    contenders = [f"pipeline=pipeline:{CONLL_BERT}", f"unexported=spanlore:{CONLL_BERT}"]
    if sample:
        sentences = random.Random(0).sample(sentences, TIMED_SENTENCES)
        contenders.append(f"int8=spanlore:{run.train(CONLL_BERT, '--int8', verb='export')}")
    else:
        contenders = [contenders[0].replace("=pipeline", "=batched-pipeline"), contenders[1]]
    gold = saved(sentences, run.work / "test.jsonl")
    return json.loads(
        run.python("benchmarks.throughput", gold, *contenders, *["--once"] * (not sample))["stdout"]
    )


def from_terms(run, size):
    """The labels of the training abstracts after the first 20 are never read."""
    kb, test = term_list(run, NCBI), file_of(run, NCBI, "test")
    raw = saved(
        (own.unannotated() for own in spanlore.read(file_of(run, NCBI, "train"))[ABSTRACTS:][:RAW_ABSTRACTS]),
        run.work / "raw.jsonl",
    )
    for name, source in (("drafts", raw), ("matches", test)):
        run.spanlore("draft", source, "--kb", kb, "-o", run.work / f"{name}.jsonl", "--overwrite")
    drafts, checked = ("--drafts", run.work / "drafts.jsonl"), (first_abstracts(run),)
    result = {"the list's matches": headline(run.scores("score", test, run.work / "matches.jsonl"))}
    for name, data in {"drafts": drafts, "checked": checked, "both": (*checked, *drafts)}.items():
        model = run.train(
            *data, *tuning(run, size), "--kb", kb, "--spelling-only", shared=f"ncbi-{size}-{name}"
        )
        result[name] = headline(run.scores("evaluate", model, test))
    return result


def spoiled(documents, rng):
    labels = sorted({entity.label for document in documents for entity in document.entities})

    def mistyped(entity):
        wrong = rng.choice([label for label in labels if label != entity.label])
        return replace(entity, label=wrong) if rng.random() < MISTYPED else entity

    return [
        replace(own, entities=[mistyped(e) for e in own.entities if rng.random() >= DROPPED])
        for own in documents
    ]


def simulated(run, domain, size):
    train, dev = split(run, domain, "train"), split(run, domain, "dev")
    drafts = saved(spoiled(spanlore.read(dev), random.Random(run.seed)), run.work / "drafts.jsonl")
    result = {}
    for name, more in {"alone": (), "drafts": ("--drafts", drafts), "clean": (dev,)}.items():
        model = run.train(train, *more, *tuning(run, size), shared=f"{domain}-{size}-{name}")
        result[name] = run.scores("evaluate", model, split(run, domain, "test"))["entities"]["f1"]
    return result | {"share": (result["drafts"] - result["alone"]) / (result["clean"] - result["alone"])}


JOBS = {
    "drafts/classifier": partial(classifier, sample=False),
    "speed/classifier": partial(classifier, sample=True),
}
for encoder in ("small", "default"):
    JOBS[f"drafts/{encoder}/ncbi"] = partial(from_terms, size=encoder)
    JOBS |= {
        f"drafts/{encoder}/{own}": partial(simulated, domain=own, size=encoder) for own in ("ai", "music")
    }
