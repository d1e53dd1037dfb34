"""A reviewer who asks the workbench's routes as its page does."""

import json
import re
import secrets
import shutil
import sqlite3
from contextlib import closing

import pytest
from starlette.testclient import TestClient

from spanlore import Document, Field, Notices, Record
from spanlore.apps.server.app import application
from spanlore.formats.jsonl import from_bytes, to_record
from spanlore.formats.labelled.reviews.tables import APPLICATION_ID


class Reviewer:
    def __init__(self, project, name="Ana"):
        self.project = project
        self.client = TestClient(
            application(project, None), "http://127.0.0.1/review", headers={"x-reviewer": name, "x-tab": name}
        )

    def ask(self, method, path, body=None, **query):
        reply = self.client.request(method, path, json=body, params=query)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def add(self, *documents):
        self.project.queue(documents, Notices())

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

        def names(kind):
            return [label["name"] for label in labels if label["kind"] == kind and not label["retired"]]

        scope = {
            "labels": [label["name"] for label in labels if label["kind"] == "entities"],
            "relations": any(label["kind"] == "relations" for label in labels),
            "clusters": any(label["kind"] == "mentions" for label in labels),
            "records": {form: names(f"roles of {form}") for form in names("records")},
        }
        chosen = [
            sentence
            for at, sentence in enumerate(self.sentences(number))
            if positions is None or at in positions
        ]
        reply = self.send(*(sentence | {"state": "checked", "scope": scope} | changes for sentence in chosen))
        assert reply.status_code == 200, reply.text

    def everywhere(self, name, label):
        """With every place ticked. Returns the preview."""
        entity = {"start": 0, "end": 1, "label": label}
        shown = self.ask("POST", "/everywhere/preview", {"name": name, "entity": entity})
        places = [place["place"] for place in shown["places"]]
        self.ask("POST", "/everywhere", {"token": secrets.token_hex(8), "entity": entity, "places": places})
        return shown

    def gold(self):
        return from_bytes(self.client.get("/export").content, "export")

    def finished(self):
        self.project.tasks.latest.thread.join(300)
        return self.ask("GET", "/overview")["overview"]["task"]


def with_records(text, *records, **more):
    """Each record is a label, an anchor and (role, words) pairs. Words stand for their first place."""

    def at(phrase):
        return re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text).span()

    made = [
        Record(label, at(anchor), tuple(Field(role, *at(words)) for role, words in fields))
        for label, anchor, *fields in records
    ]
    return Document(text, records=made, **more)


def write_version_1(path, documents_and_states):
    with closing(sqlite3.connect(path)) as db, db:
        db.executescript(f"""
            CREATE TABLE documents (id INTEGER PRIMARY KEY, text TEXT UNIQUE NOT NULL, record TEXT NOT NULL);
            CREATE TABLE decisions (id INTEGER PRIMARY KEY AUTOINCREMENT, document INTEGER, state TEXT, record TEXT);
            CREATE VIEW items AS SELECT d.id, coalesce(c.state, 'open') AS state, coalesce(c.record, d.record) AS record
                FROM documents AS d LEFT JOIN decisions AS c ON c.document = d.id;
            PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1""")
        for number, (document, state) in enumerate(documents_and_states, start=1):
            record = json.dumps(to_record(document))
            db.execute("INSERT INTO documents VALUES (?, ?, ?)", (number, document.text, record))
            if state:
                db.execute("INSERT INTO decisions VALUES (NULL, ?, ?, ?)", (number, state, record))


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or pytest.skip(f"needs {names[0]} on PATH")
