"""`serve` under 16 clients, against batch extraction: `python -m benchmarks.service_load MODEL TEXTS REQUESTS`"""

import json
import re
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import cycle

import psutil

import spanlore
from benchmarks.knowledge_cost import seconds
from spanlore.formats.jsonl import to_record

CLIENTS, ROUNDS, COMPARED = 16, 10, 400


def client(port):
    local = threading.local()

    def ask(text):
        if not hasattr(local, "connection"):
            local.connection = HTTPConnection("127.0.0.1", port)
        body = json.dumps({"texts": [text]}).encode()
        local.connection.request("POST", "/extract", body, {"content-type": "application/json"})
        return json.load(local.connection.getresponse())["documents"][0]

    return ask


def spans(record):
    return [(entity["start"], entity["end"], entity["label"]) for entity in record["entities"]]


def load(server, port, model, texts):
    replies, megabytes, taken, size = [], [], 0, len(texts) // ROUNDS
    ask = client(port)
    serial = list(map(ask, texts[:COMPARED]))
    with ThreadPoolExecutor(CLIENTS) as clients:
        for start in range(0, len(texts), size):
            taken += seconds(lambda own=texts[start : start + size]: replies.extend(clients.map(ask, own)))
            megabytes.append(psutil.Process(server.pid).memory_info().rss >> 20)
    extractor, batch, sample = spanlore.load(model), [], texts[:2000]
    extractor.extract(texts[0])
    batch_rate = len(sample) / seconds(lambda: batch.extend(map(to_record, extractor.extract_many(sample))))
    pairs = list(zip(serial, replies, strict=False))
    return {
        "requests a second": round(len(texts) / taken, 1),
        "share of batch throughput": round(len(texts) / taken / batch_rate, 2),
        "compared with serial replies": len(pairs),
        "with other entities": sum(spans(one) != spans(other) for one, other in pairs),
        "with any difference": sum(one != other for one, other in pairs),
        "largest score difference": max(
            abs(a["score"] - b["score"])
            for one, other in pairs
            if spans(one) == spans(other)
            for a, b in zip(one["entities"], other["entities"], strict=True)
        ),
        "megabytes after each tenth": megabytes,
    }


def main(model, path, requests):
    sentences = cycle(document.text for document in spanlore.read(path))
    texts = [f"{next(sentences)} ({number})" for number in range(int(requests))]
    with tempfile.TemporaryDirectory() as folder:
        command = ["-m", "spanlore", "serve", model, "--port", "0", "--reviews", f"{folder}/reviews.sqlite"]
        with subprocess.Popen([sys.executable, *command], stderr=subprocess.PIPE, text=True) as server:
            try:
                port = next(int(found[1]) for line in server.stderr if (found := re.search(r":(\d+)/", line)))
                print(json.dumps(load(server, port, model, texts)))
            finally:
                server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
