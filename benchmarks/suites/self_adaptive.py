"""The experiments of Nishida et al.: a tagger with and without lookup, each pre-trained on CoNLL-2003."""

import json
import random
import shutil
from dataclasses import replace
from functools import partial

import spanlore
from benchmarks.bootstrap import as_text, document_counts, f1
from benchmarks.inputs import DOMAINS, SMALL_ENCODER, saved
from benchmarks.suites.bases import DEFINITIONS
from benchmarks.suites.lookup import DISTILBERT, REALM, corpus_of, gain
from benchmarks.suites.reading import source
from benchmarks.suites.recipe import split

SIZES = {"small": (SMALL_ENCODER, 2e-4), "distilbert": (DISTILBERT, 5e-5)}  # with the rate to pre-train at
PRETRAINING = {"epochs": 1, "batch_size": 32}
DEV_SAMPLE = 150
VARIANTS = {
    "plain": None,
    "lookup": {},
    "realm": REALM,
    "nearest-of-all": {"share_passages": False},
    "no-names": {"entity_queries": False},
    "no-sentence": {"sentence_query": False},
    "all-unsure": {"unsure_below": 1.1},
    "no-raw": {"raw_knowledge": False},
    "no-labelled": {"labelled_knowledge": False},
    **{f"m{count}": {"passages": count} for count in (1, 4)},
}


def pretrained(run, size, reads):
    """Seeds share it."""
    encoder, rate = SIZES[size]
    config = run.config(companions=2 * reads, learning_rate=rate, **PRETRAINING)
    options = (run.data / "conll2003/train.conll", "--method", "tagger", "--encoder", encoder, *config)
    first = replace(run, seed=0)
    return first.train(*options, verb="pretrain", shared=f"tagger-{size}-{'reads' if reads else 'plain'}")


def knowledge(run, size, domain, private):
    """The small encoder's runs read the definitions alone."""
    corpora = [run.data / DEFINITIONS, *([] if size == "small" else [corpus_of(run, domain)])]
    name = f"tagger-{'private-' * private}{'definitions' if size == 'small' else domain}"
    with run.alone(name):
        kb, files = run.work_root / f"{name}.kb", [source(run, path, private) for path in corpora]
        run.spanlore("kb", "add", kb, *files, memo=run.work_root / "models" / name)
    return kb


def by_familiarity(run, train, gold, predicted):
    """F1 over the names that a file holds, letter for letter, and over the rest."""
    result = {}
    for stage, path in (("training", train), ("pre-training", run.data / "conll2003/train.conll")):
        known = {entity.text for document in spanlore.read(path) for entity in document.entities}
        result[f"seen in {stage}"] = f1(document_counts(gold, predicted, known.__contains__))
        result[f"unseen in {stage}"] = f1(document_counts(gold, predicted, lambda own, k=known: own not in k))
    return result


def files(run, domain, private):
    return [source(run, split(run, domain, own), private) for own in ("train", "dev", "test")]


def schedule(size, sentences):
    """DistilBERT's dev F1 is close to its best after eight epochs of small batches. MiniLM needs more."""
    if size == "distilbert":
        return {"epochs": 8, "batch_size": 2, "dev_checks": 4, "learning_rate": 1e-4}
    steps, batch = 400, 8
    return {"epochs": steps * batch // sentences, "batch_size": batch, "dev_checks": 4, "learning_rate": 2e-4}


def trained(run, size, domain, private, lookup, start=None):
    """`lookup` holds the settings of the second pass; without it the tagger is plain."""
    train, dev, _ = files(run, domain, private)
    sample = saved(random.Random(0).sample(spanlore.read(dev), DEV_SAMPLE), run.work / "sample.jsonl")
    settings = schedule(size, len(spanlore.read(train)))
    options = ("--dev", sample)
    if lookup is not None:
        options += ("--kb", knowledge(run, size, domain, private))
        settings |= {"key_encoder": SMALL_ENCODER} | lookup
    start = start or pretrained(run, size, lookup is not None)
    return run.train(train, "--from", start, *options, *run.config(**settings))


def lookup_model(run, size, domain, private):
    """The one that the `lookup` job beside this one trains."""
    return trained(replace(run, name=f"{run.name.rpartition('/')[0]}/lookup"), size, domain, private, {})


def tested(run, model, domain, private, reads):
    train, dev, test = files(run, domain, private)
    predicted = run.work / "test.jsonl"
    run.spanlore("extract", model, test, "-o", predicted, "--overwrite")
    counts = document_counts(test, predicted)
    passes = json.loads(run.python("benchmarks.second_pass", model, dev)["stdout"]) if reads else {}
    return {
        "f1": f1(counts),
        **by_familiarity(run, train, test, predicted),
        **passes,
        "counts by document": as_text(counts),
    }


def tagger(run, size, domain, private, lookup):
    model = trained(run, size, domain, private, lookup)
    return tested(run, model, domain, private, reads=lookup is not None)


def same_start(run, size, domain, private):
    """A plain tagger from the model pre-trained with retrieval, to tell a better start from reading."""
    model = trained(run, size, domain, private, None, pretrained(run, size, reads=True))
    return tested(run, model, domain, private, reads=False)


def no_first_pass(run, size, domain, private):
    """`keep_sure` changes no gradient, so this tests the `lookup` job's weights with it off."""
    model = shutil.copytree(lookup_model(run, size, domain, private), run.work / "model", dirs_exist_ok=True)
    manifest = json.loads((model / "spanlore.json").read_text())
    manifest["settings"]["keep_sure"] = False
    (model / "spanlore.json").write_text(json.dumps(manifest))
    return tested(run, model, domain, private, reads=True)


def ceiling(run, size, domain, private):
    model = lookup_model(run, size, domain, private)
    _, dev, _ = files(run, domain, private)
    return json.loads(run.python("benchmarks.reading_range", model, dev)["stdout"])


JOBS = {
    f"self-adaptive/{size}/{'private' if private else 'ordinary'}/{domain}/{name}": partial(
        tagger, size=size, domain=domain, private=private, lookup=settings
    )
    for size in SIZES
    for private in (False, True)
    for domain in DOMAINS
    for name, settings in VARIANTS.items()
    if name in ("plain", "lookup") or (domain, private) == ("politics", False)
}
for size in SIZES:
    politics = f"self-adaptive/{size}/ordinary/politics"
    JOBS[f"{politics}/no-first-pass"] = partial(no_first_pass, size=size, domain="politics", private=False)
    for name in [*(own for own in VARIANTS if own not in ("plain", "lookup")), "no-first-pass"]:
        JOBS[f"{politics}/change/{name}"] = partial(
            gain, jobs=JOBS, groups=[politics], variant=name, over="lookup"
        )
    for names, domains in {"ordinary": DOMAINS, "private": ("ai", "music")}.items():
        groups = [f"self-adaptive/{size}/{names}/{domain}" for domain in domains]
        JOBS[f"self-adaptive/{size}/{names}/gain"] = partial(gain, jobs=JOBS, groups=groups, variant="lookup")
        JOBS[f"self-adaptive/{size}/{names}/gain-over-same-start"] = partial(
            gain, jobs=JOBS, groups=groups, variant="lookup", over="same-start"
        )
        for domain, group in zip(domains, groups, strict=True):
            setup = {"size": size, "domain": domain, "private": names == "private"}
            JOBS[f"{group}/ceiling"] = partial(ceiling, **setup)
            JOBS[f"{group}/same-start"] = partial(same_start, **setup)
            JOBS[f"{group}/gain"] = partial(gain, jobs=JOBS, groups=[group], variant="lookup")
