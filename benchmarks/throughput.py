"""Speed and F1 of several extractors in one process: `python -m benchmarks.throughput GOLD NAME=KIND:PATH...`"""

import json
import re
import sys
from collections import Counter, defaultdict
from functools import partial
from itertools import chain, product
from statistics import median

import spacy
import torch
import transformers

import spanlore
from benchmarks.knowledge_cost import seconds
from spanlore import Document, Entity
from spanlore.backends.torch.hardware import best_device, has_bfloat16

WARM_UP = 8
SLICES, ROUNDS = 4, 2
_TRIMMED = re.compile(r"\w(?:.*\w)?")


def pipeline(path, best=False, batched=False):
    dtype = torch.bfloat16 if has_bfloat16(best_device()) else torch.float32  # emulating it is slower
    options = {"dtype": dtype, "batch_size": 16} if best else {"batch_size": 16} if batched else {}
    run = transformers.pipeline("token-classification", path, aggregation_strategy="first", **options)
    by_bytes = run.model.config.model_type == "roberta"

    def entities(text, found):
        # With a byte-level tokenizer the pipeline's words run from space to space, punctuation and all.
        for own in found:
            if not by_bytes:
                yield Entity(own["start"], own["end"], own["entity_group"])
            elif name := _TRIMMED.search(text, own["start"], own["end"]):
                yield Entity(*name.span(), own["entity_group"])

    def extract(texts):
        order = sorted(texts, key=len) if best or batched else texts
        found = dict(zip(order, run(order), strict=True))
        return [Document(text, entities=list(entities(text, found[text]))) for text in texts]

    return extract


def spacy_ner(path):
    nlp = spacy.load(path)
    return lambda texts: [
        Document(own.text, entities=[Entity(e.start_char, e.end_char, e.label_) for e in own.ents])
        for own in nlp.pipe(texts)
    ]


def ours(path, **options):
    model = spanlore.load(path, **options)
    return lambda texts: list(model.extract_many(texts))


KINDS = {
    "pipeline": pipeline,
    "best-pipeline": partial(pipeline, best=True),
    "batched-pipeline": partial(pipeline, batched=True),
    "spacy": spacy_ner,
    "spanlore": ours,
    "with-kb": lambda paths: ours(paths.partition(",")[0], kb=paths.partition(",")[2]),
    "cascade": lambda given: ours(given.partition(",")[0], reread_below=float(given.partition(",")[2])),
    "no-lookup": partial(ours, kb=False),
    **{f"budget-{budget}": partial(ours, lookup_budget=budget) for budget in (1, 2, 4)},
}


def int8_rate(size=2048, repeats=10):
    """Billions of operations a second in a large square product."""
    left, right = torch.randint(-64, 64, (2, size, size), dtype=torch.int8)
    return round(2 * size**3 / min(seconds(lambda: torch._int_mm(left, right)) for _ in range(repeats)) / 1e9)


def turn(extract, texts):
    found = []
    return seconds(lambda: found.extend(extract(texts))), found


def main(path, *contenders):
    """The contenders take turns on slices, so a spell in which the machine is slow costs them all alike."""
    gold, extractors, repeats = spanlore.read(path), {}, 1 if "--once" in contenders else ROUNDS
    texts = [document.text for document in gold]
    for contender in (own for own in contenders if own != "--once"):
        name, _, where = contender.partition("=")
        kind, _, folder = where.partition(":")
        extractors[name] = KINDS[kind](folder)
        extractors[name](texts[:WARM_UP])

    size = -(-len(texts) // SLICES)
    times, found, rates = defaultdict(Counter), defaultdict(dict), []
    for number, start in product(range(repeats), range(0, len(texts), size)):
        for name, extract in extractors.items():
            taken, found[name][start] = turn(extract, texts[start : start + size])
            times[name][number] += taken
        rates.append(int8_rate())

    words, result = sum(len(text.split()) for text in texts), {}
    for name, rounds in times.items():
        result[name] = {
            "words a second": round(repeats * words / rounds.total()),
            "in each round": [round(words / taken) for taken in rounds.values()],
            "entities": {"f1": spanlore.score(gold, list(chain(*found[name].values())))["entities"]["f1"]},
        }
    print(json.dumps(result | {"int8 rate": median(rates)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
