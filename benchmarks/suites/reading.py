"""The default recipe: a base that has learnt many types, reading and any letter case; and what lookup adds."""

import json
import lzma
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import partial

import spanlore
from benchmarks.inputs import DOMAINS, headline, saved
from benchmarks.suites.bases import DEFINITIONS, base, form, named, preset, trained
from benchmarks.suites.few_shot import SHOTS
from benchmarks.suites.lookup import corpus_of
from benchmarks.suites.recipe import split
from spanlore.core.output import replacing

PRIVATE_KEY = "1"
# CrossNER writes these labels as one word.
WORDS = {
    "academicjournal": "academic journal",
    "astronomicalobject": "astronomical object",
    "chemicalcompound": "chemical compound",
    "chemicalelement": "chemical element",
    "literarygenre": "literary genre",
    "musicalartist": "musical artist",
    "musicalinstrument": "musical instrument",
    "musicgenre": "music genre",
    "politicalparty": "political party",
    "programlang": "programming language",
}


def pretraining(run):
    base(run)
    return run.commands[-1]


def source(run, path, private):
    """The file itself, or with every name respelt by the tool beside the data."""
    target = run.work_root / "private" / path.parent.name / path.name.removesuffix(".xz")
    if private and not target.exists():
        content = lzma.decompress(path.read_bytes()) if path.suffix == ".xz" else path.read_bytes()
        tool = [sys.executable, run.data.parent / "tools" / "private_names.py", PRIVATE_KEY]
        with replacing(target) as draft:
            draft.write_bytes(subprocess.run(tool, input=content, capture_output=True, check=True).stdout)
    return target if private else path


def knowledge(run, domain, private):
    """The definitions, and the domain's corpus."""
    shared, kb = (
        run.work_root / f"{'private-' * private}{name}.kb" for name in ("definitions", f"all-{domain}")
    )
    if not kb.exists():
        run.spanlore("kb", "add", shared, source(run, run.data / DEFINITIONS, private))
        with replacing(kb) as draft:
            shutil.copy(shared, draft)
    run.spanlore("kb", "add", kb, source(run, corpus_of(run, domain), private))
    return kb


def model(run, domain, private=False):
    """Trained without a knowledge base, which would change no weight."""
    if form(run) == "quick" and not private:
        return trained(run, domain)
    data = source(run, split(run, domain, "train"), private)
    return run.train(
        data, "--from", base(run), *preset(run), shared=named(run, "private-" * private + domain)
    )


def f1(run, *arguments):
    return run.scores("evaluate", *arguments)["entities"]["f1"]


def lookup(run, domain, private):
    own, test = model(run, domain, private), source(run, split(run, domain, "test"), private)
    return {
        "without": headline(run.scores("evaluate", own, test)),
        "with": headline(run.scores("evaluate", own, test, "--kb", knowledge(run, domain, private))),
    }


def whole(run, domain):
    test, kb = split(run, domain, "test"), knowledge(run, domain, False)
    return headline(run.scores("evaluate", model(run, domain), test, "--kb", kb))


def retrieval(run, domain, kind):
    arguments = (kind, split(run, domain, "dev"), knowledge(run, domain, False))
    return json.loads(run.python("benchmarks.retrieval", *arguments)["stdout"])


def irrelevant(run, domain):
    kb = run.work_root / "reuters.kb"
    run.spanlore("kb", "add", kb, corpus_of(run, "finance"))
    return f1(run, model(run, domain), split(run, domain, "test"), "--kb", kb)


def letter_case(run, domain, from_base):
    own = (
        model(run, domain) if from_base else run.train(split(run, domain, "train"), shared=f"plain-{domain}")
    )
    dev = [
        d
        for d in spanlore.read(split(run, domain, "dev"))
        if len(d.text.upper()) == len(d.text.lower()) == len(d.text)
    ]
    return {
        name: f1(run, own, saved((replace(d, text=change(d.text)) for d in dev), run.work / f"{name}.jsonl"))
        for name, change in (("typed", str), ("lower", str.lower), ("capitals", str.upper))
    }


def label_words(run, domain):
    labels = {entity.label for own in spanlore.read(split(run, domain, "train")) for entity in own.entities}
    (path := run.work / "labels.json").write_text(
        json.dumps({own: {"words": WORDS.get(own)} for own in sorted(labels)})
    )
    return f1(run, base(run), split(run, domain, "test"), "--labels", path, "--no-kb")


def few_shot(run, name):
    folder = run.data / "few-shot" / name
    return f1(run, run.train(folder / "10-shot.conll", "--from", base(run)), folder / "test.conll")


def speed(run, domain):
    """Each takes one turn on a sentence, since names that were read once are remembered."""
    own, kb = model(run, domain), knowledge(run, domain, False)
    contenders = (f"without=spanlore:{own}", f"with=with-kb:{own},{kb}", "--once")
    return json.loads(run.python("benchmarks.throughput", split(run, domain, "test"), *contenders)["stdout"])


JOBS = {"reading/base": pretraining} | {
    f"reading/few-shot/{own}": partial(few_shot, name=own) for own in SHOTS
}
for name in DOMAINS:
    JOBS |= {
        f"reading/ordinary/{name}": partial(lookup, domain=name, private=False),
        f"reading/private/{name}": partial(lookup, domain=name, private=True),
        f"reading/irrelevant/{name}": partial(irrelevant, domain=name),
        f"reading/case/base/{name}": partial(letter_case, domain=name, from_base=True),
        f"reading/case/plain/{name}": partial(letter_case, domain=name, from_base=False),
        f"reading/label-words/{name}": partial(label_words, domain=name),
        f"speed/reading/{name}": partial(speed, domain=name),
    }
JOBS |= {name.replace("reading/", "reading/quick/"): job for name, job in JOBS.items() if "plain" not in name}
JOBS["reading/accurate/base"] = pretraining
JOBS |= {f"reading/accurate/ordinary/{name}": partial(whole, domain=name) for name in DOMAINS}
JOBS |= {
    f"retrieval/{kind}/{name}": partial(retrieval, domain=name, kind=kind)
    for kind in ("statements", "nearest")
    for name in DOMAINS
}
