"""A reviewer who asks the workbench's routes as its page does."""

import secrets
import shutil

import pytest
from starlette.testclient import TestClient

from spanlore import Notices
from spanlore.apps.server.app import application
from spanlore.formats.jsonl import from_bytes


class Reviewer:
    def __init__(self, workshop, name="Ana"):
        self.workshop = workshop
        self.client = TestClient(
            application(workshop, None), "http://127.0.0.1/review", headers={"x-reviewer": name}
        )

    def ask(self, method, path, body=None, **query):
        reply = self.client.request(method, path, json=body, params=query)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def add(self, *documents):
        self.workshop.queue(documents, Notices())

    def upload(self, kind, name, content, **query):
        return self.client.post(f"/uploads/{kind}", content=content, params={"name": name, **query})

    def sentences(self, number=1):
        return self.ask("GET", f"/documents/{number}")["document"]["sentences"]

    def send(self, *sentences, token=None):
        return self.client.post(
            "/edits", json={"token": token or secrets.token_hex(8), "sentences": sentences}
        )

    def check(self, number=1, positions=None, **changes):
        labels = self.ask("GET", "/overview")["overview"]["labels"]
        scope = {
            "labels": [own["name"] for own in labels if own["kind"] == "entities"],
            "relations": any(own["kind"] == "relations" for own in labels),
            "clusters": any(own["kind"] == "mentions" for own in labels),
        }
        chosen = [
            own for at, own in enumerate(self.sentences(number)) if positions is None or at in positions
        ]
        reply = self.send(*(own | {"state": "checked", "scope": scope} | changes for own in chosen))
        assert reply.status_code == 200, reply.text

    def gold(self):
        return from_bytes(self.client.get("/export").content, "export")

    def finished(self):
        self.workshop.tasks.latest.thread.join(300)
        return self.ask("GET", "/overview")["overview"]["task"]


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]} on PATH")
