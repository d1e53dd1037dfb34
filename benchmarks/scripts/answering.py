"""How a peer in another environment answers: for each line with a JSON list of texts, a line with their entities."""

import json
import sys


def answer(extract):
    """`extract` gives each text's (start, end, label). It gets texts of like length together, which batch best."""
    for texts in map(json.loads, sys.stdin):
        order = sorted(texts, key=len)
        found = dict(zip(order, extract(order), strict=True))
        print(json.dumps([found[text] for text in texts]), flush=True)
