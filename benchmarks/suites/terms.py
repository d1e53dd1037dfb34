"""Term lists: what they add to a model, how well entities are linked, and what a long list costs."""

import json
from functools import partial
from itertools import islice

import spanlore
from benchmarks.inputs import headline, saved
from spanlore.core.files import numbered_lines

ABSTRACTS = 20
NCBI, ESCO = "ncbi-disease", "esco-skills"


def file_of(run, name, part):
    return run.data / "linking" / name / (f"{part}.jsonl.xz" if part == "terms" else f"{part}.jsonl")


def term_list(run, name):
    """`tenth` is every tenth term of NCBI's. `other` is ESCO's, passed off as diseases."""
    source = file_of(run, ESCO if name in ("other", ESCO) else NCBI, "terms")
    if name in ("tenth", "other"):
        terms = (
            json.loads(line)
            for _, line in islice(numbered_lines(source), 0, None, 10 if name == "tenth" else 1)
        )
        source = run.work_root / f"{name}-terms.jsonl"
        source.write_text(
            "".join(json.dumps(term | {"label": "Disease", "description": None}) + "\n" for term in terms)
        )
    kb = run.work_root / f"{name}.kb"
    run.spanlore("kb", "add", kb, source, "--terms")
    return kb


def first_abstracts(run):
    return saved(spanlore.read(file_of(run, NCBI, "train"))[:ABSTRACTS], run.work_root / "ncbi-20.jsonl")


def ncbi_model(run, name):
    options = () if name == "none" else ("--kb", term_list(run, NCBI if name == "whole" else name))
    return run.train(first_abstracts(run), *options, shared=f"ncbi-{name}")


def entities(run, trained, used):
    options = () if used == trained else ("--kb", term_list(run, NCBI if used == "whole" else used))
    options += () if used == "whole" else ("--spelling-only",)
    return headline(run.scores("evaluate", ncbi_model(run, trained), file_of(run, NCBI, "test"), *options))


def links(run, name, with_training_links=False):
    kb, result = run.work / "terms.kb", {}
    run.spanlore("kb", "add", kb, file_of(run, name, "terms"), "--terms")
    if with_training_links:
        run.spanlore("kb", "add", kb, file_of(run, name, "train"))
    for way, options in (("spelling", ("--spelling-only",)), ("meaning", ())):
        gold, linked = file_of(run, name, "test"), run.work / f"{way}.jsonl"
        run.spanlore("link", kb, gold, "-o", linked, "--overwrite", *options)
        result[way] = run.scores("score", gold, linked)["links"]
    return result


def costs(run):
    arguments = (ncbi_model(run, "whole"), file_of(run, NCBI, "terms"), file_of(run, NCBI, "dev"), run.work)
    return json.loads(run.python("benchmarks.term_cost", *arguments)["stdout"])


JOBS = {
    f"terms/entities/{trained}/{used}": partial(entities, trained=trained, used=used)
    for trained in ("none", "whole", "tenth", "other")
    for used in ("none", "whole", "tenth", "other")
    if used == trained or (trained in ("none", "whole") and used != "none")
} | {
    "terms/links/ncbi": partial(links, name=NCBI),
    "terms/links/ncbi-with-training-links": partial(links, name=NCBI, with_training_links=True),
    "terms/links/esco": partial(links, name=ESCO),
    "speed/terms": costs,
    "speed/settings": lambda run: json.loads(
        run.python("benchmarks.setting_cost", run.data, term_list(run, NCBI))["stdout"]
    ),
}
