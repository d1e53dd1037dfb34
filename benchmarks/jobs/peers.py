"""Speed against F1, beside other libraries, on CoNLL-2003 from 200 sentences, and F1 from fewer.

In `speed-peers`, the arm `accuracy` trains and scores, and may share the machine. The arm `speed` then only times.
spaCy and SpanMarker run in environments of their own, in the folder that `--peers` names.
"""

import json
import sys

import spanlore
from benchmarks.inputs import CONLL_SENTENCES, as_typed, raw_text, sample
from benchmarks.jobs.small_models import conll_sentences, unlabelled_conll
from benchmarks.runner import arms

SPACY = "benchmarks.scripts.spacy_peer"
PIPELINE_EPOCHS, SPACY_EPOCHS = 10, 20
TURNS, MOST_SECONDS = 10, 12
ENVIRONMENTS = {
    "spacy": "micromamba create -p {folder} -c conda-forge python=3.11 click srsly=2.5.2 'pytorch=*=cpu*' "
    "spacy-model-en_core_web_trf spacy-model-en_core_web_lg",
    "span-marker": "python -m venv {folder} && {folder}/bin/pip install span-marker",
}
UNTRAINED = (
    "SpanMarker"  # training it takes several times as long as any other, so only its speed is measured
)


def python_of(run, environment):
    """`None` if the environment has not been made."""
    if run.peers and (python := run.peers / environment / "bin/python").exists():
        return python
    making = ENVIRONMENTS[environment].format(folder=f"{run.peers or 'PEERS'}/{environment}")
    print(f"Skipped {environment}. To have it, pass --peers and run: {making}", file=sys.stderr)
    return None


def kept(run, sentences=CONLL_SENTENCES["train"]):
    """What the peers learn and score does not change with our code, so it is kept with them."""
    return (run.peers or run.work_root) / f"trained-on-{sentences}-seed-{run.seed}"


def trained_peers(run, sentences):
    """By name: each as a contender, with the CPU seconds that it trained for. Fewer sentences get as many steps."""
    folder, train = kept(run, sentences), sample(run, run.data / "conll2003/train.conll", sentences)
    stretch = CONLL_SENTENCES["train"] // sentences
    training = train, "roberta-base", run.size(stretch * PIPELINE_EPOCHS), folder / "tagger", "auto"
    seconds = run.python("benchmarks.scripts.plain_loop", *training, folder=folder)["cpu_seconds"]
    peers = {"transformers pipeline": (f"pipeline:{folder / 'tagger'}", seconds)}
    if python := python_of(run, "spacy"):
        typed = run.shared_file(
            f"raw-{train.name}", lambda path: spanlore.write(map(as_typed, spanlore.read(train)), path)
        )
        tuning = "en_core_web_lg", typed, run.size(stretch * SPACY_EPOCHS), folder / "spacy"
        seconds = run.python(SPACY, *tuning, folder=folder, python=python)["cpu_seconds"]
        peers["en_core_web_lg, tuned"] = f"process:{python},{SPACY},{folder / 'spacy'}", seconds
    return peers


def theirs(run):
    python = python_of(run, "spacy")
    stock = ("en_core_web_trf", "en_core_web_lg") if python else ()
    peers = trained_peers(run, CONLL_SENTENCES["train"])
    return peers | {name: (f"process:{python},{SPACY},{name}", 0) for name in stock}


def ours(run):
    model = run.train(conll_sentences(run))
    seconds = run.commands[-1]["cpu_seconds"]
    small = run.model("distill", model, "--kb", run.knowledge_base(unlabelled_conll(run)))
    return {
        "spanlore": (f"spanlore:{model}", seconds),
        "spanlore, distilled": (f"spanlore:{small}", seconds + run.commands[-1]["cpu_seconds"]),
    }


def scored(run, contenders, folder):
    """spaCy's stock models have nothing like CoNLL's "misc", so all are also scored without it."""
    result, test = {}, raw_text(run, "conll", "test")
    for name, (contender, seconds) in contenders.items():
        scoring = test, 1, f"{name}={contender}", "--turns", 1, "--without", "misc"
        scores = json.loads(run.python("benchmarks.scripts.throughput", *scoring, folder=folder)["stdout"])
        result[name] = scores[name]["entities"] | {"seconds to train": round(seconds)}
    return result


def accuracy(run):
    return scored(run, theirs(run), kept(run)) | scored(run, ours(run), run.work)


def learning_curve(run, sentences):
    model = run.train(sample(run, run.data / "conll2003/train.conll", run.size(sentences)))
    result = scored(run, {"spanlore": (f"spanlore:{model}", run.commands[-1]["cpu_seconds"])}, run.work)
    return result | scored(run, trained_peers(run, sentences), kept(run, sentences))


def speed(run):
    result = run.result_of(JOBS["speed-peers"], "accuracy")
    contenders = {name: contender for name, (contender, _) in (theirs(run) | ours(run)).items()}
    if python := python_of(run, "span-marker"):
        contenders[UNTRAINED] = f"process:{python},benchmarks.scripts.span_marker_peer,roberta-base"
    named = (f"{name}={contender}" for name, contender in contenders.items())
    options = ("--turns", TURNS, "--most-seconds", MOST_SECONDS)
    timed = run.python("benchmarks.scripts.throughput", raw_text(run, "conll", "test"), 1, *named, *options)
    return {
        name: {"words a second": figures["words a second"]} | result.get(name, {})
        for name, figures in json.loads(timed["stdout"]).items()
    }


JOBS = {
    "speed-peers": {"accuracy": accuracy, "speed": speed},
    "learning-curve": arms(learning_curve, (25, 50, 100, 200)),
}
