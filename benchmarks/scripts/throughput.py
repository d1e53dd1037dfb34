"""Speed and F1 of extractors. They take turns on one file, so a spell in which the machine is slow costs all alike."""

import argparse
import json
import re
from collections import Counter, defaultdict
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, product

import spanlore
from benchmarks.scripts.contenders import KINDS
from benchmarks.scripts.timing import timed

WARM_UP = 8


def f1(gold, found, without=None):
    def kept(documents):
        return [replace(d, entities=[e for e in d.entities if e.label != without]) for d in documents]

    scored = (map(kept, (gold, found))) if without else (gold, found)
    return spanlore.score(*scored)["entities"]["f1"]


def measure(gold, extractors, options):
    texts, size = [document.text for document in gold], -(-len(gold) // options.turns)
    for extract in extractors.values():
        list(extract(texts[:WARM_UP]))
    times, words, found = defaultdict(Counter), defaultdict(Counter), defaultdict(dict)
    for number, start, name in product(range(options.rounds), range(0, len(texts), size), extractors):
        if times[name].total() < options.most_seconds:
            seconds, found[name][start] = timed(extractors[name](part := texts[start : start + size]))
            times[name][number] += seconds
            words[name][number] += sum(len(text.split()) for text in part)

    result = {}
    for name, by_round in times.items():
        read = list(chain(*found[name].values()))
        scores = {"f1": f1(gold[: len(read)], read)}
        if options.without:
            scores[f"f1 without {options.without}"] = f1(gold[: len(read)], read, options.without)
        result[name] = {
            "words a second": round(words[name].total() / by_round.total()),
            "in each round": [round(words[name][number] / seconds) for number, seconds in by_round.items()],
            "entities": scores,
        }
    return result


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("gold")
    parser.add_argument("rounds", type=int)
    parser.add_argument("contenders", nargs="+", metavar="NAME=KIND:PATH")
    parser.add_argument("--turns", type=int, default=4, help="how many slices the file is read in")
    parser.add_argument(
        "--most-seconds", type=float, default="inf", help="after which one takes no more turns"
    )
    parser.add_argument("--without", metavar="LABEL", help="also score without this label")
    options = parser.parse_args()
    with ExitStack() as opened:
        contenders = (re.split("[=:]", contender, maxsplit=2) for contender in options.contenders)
        extractors = {name: opened.enter_context(KINDS[kind](path)) for name, kind, path in contenders}
        print(json.dumps(measure(spanlore.read(options.gold), extractors, options)))


if __name__ == "__main__":
    main()
