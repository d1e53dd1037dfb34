"""The service's CPU milliseconds for each route. The arguments are MODEL LABELLED DOCUMENTS.

The project has that many documents of five sentences, of which a fifth get checked, and one long document.
"""

import json
import secrets
import sys
import tempfile
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path
from urllib.parse import quote

import psutil

import spanlore
from benchmarks.scripts.serving import served
from spanlore import Document, Entity

SENTENCES = 5  # in a document
REPEATS = 10  # of a quick route, since the clock counts in hundredths of a second
CONFIG = '<View><Labels name="l" toName="t"/><Text name="t" value="$text"/></View>'


def joined(sentences, name):
    text, entities = "", []
    for sentence in sentences:
        entities += [
            Entity(e.start + len(text), e.end + len(text), e.label, score=0.8) for e in sentence.entities
        ]
        text += f"{sentence.text}\n\n"
    return Document(text, name, entities)


def as_file(documents):
    with tempfile.TemporaryDirectory() as folder:
        spanlore.write(documents, path := Path(folder) / "documents.jsonl")
        return path.read_bytes()


class Client:
    def __init__(self, server, port):
        self.server, self.port, self.times = server, port, {}

    def ask(self, method, path, body=None):
        content = body if body is None or isinstance(body, bytes) else json.dumps(body)
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request(method, path, content, {"content-type": "application/json"})
        reply = connection.getresponse()
        assert reply.status == 200, reply.read()
        return reply.read()

    def time(self, name, *request, repeats=1):
        before = sum(self.server.cpu_times()[:2])
        for _ in range(repeats):
            self.ask(*request)
        self.times[name] = round(1000 * (sum(self.server.cpu_times()[:2]) - before) / repeats)

    def checking(self, number):
        """The request that checks a whole document."""
        sentences = json.loads(self.ask("GET", f"/review/documents/{number}"))["document"]["sentences"]
        checked = [sentence | {"state": "checked"} for sentence in sentences]
        return "POST", "/review/edits", {"token": secrets.token_hex(8), "sentences": checked}


def measure(client, labelled, count):
    sentences, time = cycle(labelled), client.time
    documents = [joined(islice(sentences, SENTENCES), number) for number in range(count)]
    file, texts = as_file(documents), [sentence.text for sentence in islice(sentences, count // 10 + 1)]
    name, label = next((entity.text, entity.label) for d in documents for entity in d.entities)
    client.ask("POST", "/extract", {"texts": [f"{text} First." for text in texts[:20]]})  # loads what is lazy
    time("extract", "POST", "/extract", {"texts": texts})
    tasks = [{"data": {"text": f"{text} Again."}} for text in texts]
    time("predict", "POST", "/predict", {"tasks": tasks, "label_config": CONFIG})
    time("upload", "POST", "/review/uploads/documents?name=all.jsonl", file)
    time("upload again", "POST", "/review/uploads/documents?name=all.jsonl", file)
    long = as_file([joined(islice(sentences, count // 2), "long")])
    time("upload a long document", "POST", "/review/uploads/documents?name=long.jsonl", long)
    time("open it", "GET", f"/review/documents/{count + 1}?position=0")
    time("open it again", "GET", f"/review/documents/{count + 1}?position=1")
    time("check it", *client.checking(count + 1))
    time("undo that", "POST", "/review/steps/undo")
    for number in range(1, count // 5 + 1):
        client.ask(*client.checking(number))
    for action, request in {
        "overview": ("GET", "/review/overview"),
        "list": ("GET", "/review/documents"),
        "open": ("GET", f"/review/documents/{count}"),
        "next": ("POST", "/review/next", {}),
    }.items():
        time(action, *request, repeats=REPEATS)
    asked = {"name": name, "entity": {"start": 0, "end": 1, "label": "new"}}
    for action, request in {
        "check": client.checking(count),
        "search": ("GET", f"/review/documents?words={quote(name)}"),
        "filter by label": ("GET", f"/review/documents?label={quote(label)}"),
        "everywhere": ("POST", "/review/everywhere/preview", asked),
        "progress": ("GET", "/review/progress"),
        "models": ("GET", "/review/models"),
        "export": ("GET", "/review/export"),
        "facts": ("GET", "/review/facts.csv"),
        "rename a label": ("PATCH", "/review/labels", {"kind": "entities", "name": label, "new": "other"}),
        "remove a label": ("DELETE", "/review/labels?sure=true", {"kind": "entities", "name": "other"}),
        "remove a document": ("DELETE", "/review/documents?sure=true", {"numbers": [1]}),
    }.items():
        time(action, *request)
    return client.times


def main(model, path, count):
    with served(model) as (server, port):
        print(json.dumps(measure(Client(psutil.Process(server.pid), port), spanlore.read(path), int(count))))


if __name__ == "__main__":
    main(*sys.argv[1:])
