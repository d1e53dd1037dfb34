"""What each setting costs, in CPU time against the same run without it.

`python -m benchmarks.setting_cost DATA TERMS_KB`
"""

import json
import sys
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import spanlore
from benchmarks.inputs import SMALL_ENCODER
from spanlore.knowledge.base import store_of
from spanlore.methods.catalogue import with_labels
from spanlore.model.extractor import model_of

ROUNDS = 3
SMALL = {"encoder": SMALL_ENCODER, "learning_rate": 2e-4, "progress": False}
TRAINING_OFF = {"caseless_share": 0.0, "mark_capitals": False, "invented_share": 0.0}
STAGES_OFF = {"abbreviations": False, "attributes": False, "recurring_names": 0.0}


def ratios(baseline, others):
    """They take turns, and each is judged by its quickest, since a busy machine only adds time."""
    times = {name: [] for name in (None, *others)}
    for _ in range(ROUNDS):
        for name, work in ({None: baseline} | others).items():
            began = time.process_time()
            work()
            times[name].append(time.process_time() - began)
    return {name: round(min(times[name]) / min(times[None]), 2) for name in others}


def training(data, terms):
    """`again` repeats the baseline, and so shows the noise."""
    music = spanlore.read(data / "crossner/music/train.conll")
    abstracts = spanlore.read(data / "linking/ncbi-disease/train.jsonl")[:20]
    papers = spanlore.read(data / "scierc/train.jsonl")[:15]
    plain = partial(spanlore.pretrain, music, epochs=1, **SMALL, **TRAINING_OFF)
    turned_on = {name: partial(plain, **{name: None}) for name in TRAINING_OFF}
    unlisted = partial(spanlore.train, abstracts, epochs=1, **SMALL)
    unmarked = partial(spanlore.train, papers, epochs=1, pair_markers=False, treebank_brackets=False, **SMALL)
    return (
        ratios(plain, turned_on | {"again": plain})
        | ratios(unlisted, {"a term list": partial(unlisted, kb=terms)})
        | ratios(
            unmarked, {own: partial(unmarked, **{own: True}) for own in ("pair_markers", "treebank_brackets")}
        )
    )


def extraction(data, terms):
    abstracts = spanlore.read(data / "linking/ncbi-disease/train.jsonl")[:20]
    texts = [own.text for own in spanlore.read(data / "linking/ncbi-disease/dev.jsonl")[:40]]
    model = model_of(spanlore.train(abstracts, **SMALL), kb=False)

    def extracting(store=None, **changes):
        weights = with_labels(model.method, {}, **STAGES_OFF | changes)
        # Each turn has a copy, which remembers no window and no name.
        return lambda: list(replace(model, weights=weights, store=store).annotate(texts))

    others = {name: extracting(**{name: getattr(model.settings, name)}) for name in STAGES_OFF}
    others["terms and links"] = extracting(store_of(terms))
    return ratios(extracting(), others | {"again": extracting()})


if __name__ == "__main__":
    arguments = tuple(map(Path, sys.argv[1:]))
    print(json.dumps({"training": training(*arguments), "extraction": extraction(*arguments)}))
