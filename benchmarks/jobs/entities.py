"""Entity F1, with and without pre-training."""

import json
from dataclasses import replace

import spanlore
from benchmarks.inputs import DOMAINS, as_typed, raw_text, split
from benchmarks.models import by_recipe, on_small_encoder, recipe_base, trained
from benchmarks.runner import arms

METHODS = {
    "span": (),
    "template": ("--method", "template"),
    "tagger": ("--method", "tagger", "--encoder", "bert-base-cased"),
}
MIT_SETS = ("mit-movie", "mit-restaurant")
# CrossNER writes these labels as one word.
LABEL_WORDS = {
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


def crossner(run, domain):
    model = trained(run, domain)
    return {
        "tokens": run.scores("evaluate", model, split(run, domain, "test")),
        "raw": run.scores("evaluate", model, raw_text(run, domain, "test")),
    }


def without_prompts(run, domain):
    model = run.train(split(run, domain, "train"), *run.config(prompts=False))
    return run.scores("evaluate", model, split(run, domain, "test"))


def numbered_labels(run, domain):
    """Labels called T1, T2 and so on, which tell a prompt nothing."""
    train, test = (spanlore.read(split(run, domain, part)) for part in ("train", "test"))
    labels = sorted({entity.label for document in (*train, *test) for entity in document.entities})

    def renamed(documents):
        for document in documents:
            entities = [replace(e, label=f"T{labels.index(e.label) + 1}") for e in document.entities]
            yield replace(document, entities=entities)

    return run.scores(
        "evaluate", run.train(run.file("train", renamed(train))), run.file("test", renamed(test))
    )


def conll(run):
    return run.scores("evaluate", trained(run, "conll"), split(run, "conll", "test"))


def chinese(run):
    def raw(part):
        return [as_typed(d, spaced=False) for d in spanlore.read(run.data / f"chinese-resume/{part}.conll")]

    model = run.train(run.file("train", raw("train")[:500]))
    return run.scores("evaluate", model, run.file("test", raw("test")))


def small_encoder(run, domain):
    """MiniLM has no language-model head, and so no prompts. It is set beside the schedule of larger data."""
    train, test = split(run, domain, "train"), split(run, domain, "test")
    return {
        name: run.scores("evaluate", run.train(train, *on_small_encoder(run, **settings)), test)
        for name, settings in (("default", {}), ("batches of 8", {"batch_size": 8, "threshold": 0.4}))
    }


def recipe(run, domain):
    return run.scores("evaluate", by_recipe(run, domain), split(run, domain, "test"))


def label_words(run, domain):
    labels = {e.label for document in spanlore.read(split(run, domain, "train")) for e in document.entities}
    path = run.work / "labels.json"
    path.write_text(json.dumps({label: {"words": LABEL_WORDS.get(label)} for label in sorted(labels)}))
    return {"f1": run.f1(recipe_base(run), split(run, domain, "test"), "--labels", path, "--no-kb")}


def few_shot(run, data_set, shots, method):
    folder = run.data / "few-shot" / data_set
    model = run.train(folder / f"{shots}-shot.conll", *METHODS[method])
    return run.scores("evaluate", model, folder / "test.conll")


JOBS = {
    "crossner": arms(crossner, DOMAINS),
    "no-prompts": arms(without_prompts, DOMAINS),
    "numbered-labels": arms(numbered_labels, ["music"]),
    "conll-200": arms(conll),
    "chinese": arms(chinese),
    "small-encoder": arms(small_encoder, ["music"]),
    "recipe": arms(recipe, DOMAINS),
    "label-words": arms(label_words, DOMAINS),
    "few-shot": arms(few_shot, MIT_SETS, (10, 50), METHODS) | arms(few_shot, ["atis"], [10], METHODS),
}
