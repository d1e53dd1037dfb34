"""Each layer's F1, and speed in CPU time: `python -m benchmarks.scripts.side_by_side GOLD NAME=MODEL...`"""

import json
import sys
import time
from collections import Counter, defaultdict

import spanlore

WARM_UP, SLICES = "Queen played in Leeds.", 8


def main(path, *contenders):
    """The models take turns on slices, so whatever else the machine does costs them alike."""
    gold, seconds, found = spanlore.read(path), Counter(), defaultdict(list)
    models = {name: spanlore.load(folder) for name, folder in (own.split("=", 1) for own in contenders)}
    for model in models.values():
        model.extract(WARM_UP)
    size = -(-len(gold) // SLICES)
    for start in range(0, len(gold), size):
        documents = [document.unannotated() for document in gold[start : start + size]]
        for name, model in models.items():
            began = time.process_time()
            found[name] += model.extract_many(documents)
            seconds[name] += time.process_time() - began
    words, result = sum(len(document.text.split()) for document in gold), {}
    for name in models:
        scores = spanlore.score(gold, found[name])
        result[name] = {layer: {"f1": row["f1"]} for layer, row in scores.items() if "f1" in row}
        result[name]["words a CPU second"] = round(words / seconds[name])
    print(json.dumps(result))


if __name__ == "__main__":
    main(*sys.argv[1:])
