"""What a term list gives, mostly on NCBI disease with MEDIC's terms."""

import json

import spanlore
from benchmarks.models import on_small_encoder
from benchmarks.runner import arms

CHECKED, DRAFTED = 20, 200
TIMED_EPOCHS = 5  # enough for a model to find about as many names as there are


def ncbi(run, part):
    return run.data / f"linking/ncbi-disease/{part}.jsonl"


def medic(run):
    return run.knowledge_base(run.data / "linking/ncbi-disease/terms.jsonl.xz", "--terms")


def training_abstracts(run):
    """A file of the first few with their labels, and one of the next without."""
    abstracts, count = spanlore.read(ncbi(run, "train")), run.size(CHECKED)
    unlabelled = (abstract.unannotated() for abstract in abstracts[count : count + DRAFTED])
    return run.file("checked", abstracts[:count]), run.file("unlabelled", unlabelled)


def terms(run, used):
    checked, _ = training_abstracts(run)
    model = run.train(checked, *(("--kb", medic(run)) if used == "with" else ()))
    return run.scores("evaluate", model, ncbi(run, "test"))


def drafts(run):
    kb, test, (checked, unlabelled) = medic(run), ncbi(run, "test"), training_abstracts(run)
    drafted = ("--drafts", run.output("drafts", "draft", unlabelled, "--kb", kb))
    result = {
        "the list's matches": run.scores("score", test, run.output("matches", "draft", test, "--kb", kb))
    }
    for name, data in {"drafts": drafted, "checked": [checked], "both": [checked, *drafted]}.items():
        model = run.train(*data, *on_small_encoder(run), "--kb", kb, "--spelling-only")
        result[name] = run.scores("evaluate", model, test)
    return result


def links(run):
    return json.loads(run.python("benchmarks.link_accuracy", run.data)["stdout"])


def linking_speed(run):
    """CPU seconds of whole processes. The first starts with nothing cached, and the later one reads other abstracts."""
    checked, _ = training_abstracts(run)
    model, result = run.train(checked, "--kb", medic(run), "--epochs", TIMED_EPOCHS), {}
    for name, part in (("first", "test"), ("later", "dev")):
        seconds = {}
        for used, options in (("without", ["--no-kb"]), ("with", [])):
            found = run.output(f"{name}-{used}", "extract", model, ncbi(run, part), *options)
            seconds[used] = run.commands[-1]["cpu_seconds"]
        entities = sum(len(document.entities) for document in spanlore.read(found))
        result[name] = seconds | {
            "ratio": round(seconds["with"] / seconds["without"], 2),
            "entities": entities,
        }
    return result


JOBS = {
    "terms": arms(terms, ("without", "with")),
    "links": arms(links),
    "speed-links": arms(linking_speed),
    "drafts": arms(drafts),
}
