import json
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from starlette.testclient import TestClient
from support import SMALL, assert_same_results, marked, named

import spanlore
from spanlore import Notices, SpanloreError
from spanlore.apps.server import Workshop, batching
from spanlore.apps.server.app import application
from spanlore.formats.jsonl import from_record

ASK = {"texts": ["Ben moved to Lulea."]}


def client_of(workshop, token=None):
    return TestClient(application(workshop, token), base_url="http://127.0.0.1:8000")


def documents(reply):
    return [from_record(record, "", Notices()) for record in reply.json()["documents"]]


@pytest.fixture
def workshop(model_folder, tmp_path):
    return Workshop(model_folder, {}, tmp_path / "reviews.sqlite")


@pytest.fixture
def client(workshop):
    with client_of(workshop) as client:
        yield client


def test_extract_health_and_docs(client, model):
    texts = ["", "Ben moved to Lulea.", "\ud83d"]
    reply = client.post(
        "/extract", content=json.dumps({"texts": texts}), headers={"content-type": "application/json"}
    )
    assert_same_results(documents(reply), list(model.extract_many(texts)))
    assert client.get("/health").json() == {"status": "UP"}
    assert "/extract" in client.get("/openapi.json").json()["paths"]
    assert "https://" not in client.get("/docs").text


def test_concurrent_requests_share_batches_and_equal_serial_ones(client, workshop, model, monkeypatch):
    """Field case tokenizer-threads."""
    sizes, extract = [], workshop.model.extract_many
    monkeypatch.setattr(workshop.model, "extract_many", lambda own: sizes.append(len(own)) or extract(own))
    texts = [f"{document.text} {number}" for number in range(6) for document in SMALL]
    with ThreadPoolExecutor(16) as clients:
        replies = list(clients.map(lambda text: client.post("/extract", json={"texts": [text]}), texts))
    assert_same_results([documents(reply)[0] for reply in replies], list(map(model.extract, texts)))
    assert max(sizes) > 1


def test_a_full_queue_is_refused_while_health_answers(client, workshop, monkeypatch):
    busy, release = threading.Event(), threading.Event()
    monkeypatch.setattr(batching, "MOST_WAITING", 1)
    monkeypatch.setattr(workshop.model, "extract_many", lambda own: (busy.set(), release.wait(60)) and own)
    with ThreadPoolExecutor(1) as other:
        first = other.submit(client.post, "/extract", json=ASK)
        busy.wait(60)
        codes = client.post("/extract", json=ASK).status_code, client.get("/health").status_code
        release.set()
    assert (*codes, first.result().status_code) == (429, 200, 200)


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (json.dumps({"texts": ["a" * (9 << 20)]}), 413),
        ([b" " * (1 << 20)] * 9, 413),
        (json.dumps({"texts": [""] * 10_001}), 413),
        ('{"texts": "Ben"}', 422),
        ("{", 422),
    ],
    ids=["large", "large in chunks", "many", "no list", "no JSON"],
)
def test_bad_bodies(client, body, status):
    content = iter(body) if isinstance(body, list) else body
    reply = client.post("/extract", content=content, headers={"content-type": "application/json"})
    assert reply.status_code == status
    assert len(reply.json()["detail"]) < 200


@pytest.mark.parametrize(
    "headers",
    [
        {"origin": "http://other.example"},
        {"origin": "null"},
        {"sec-fetch-site": "same-site"},
        {"host": "other.example"},
    ],
)
def test_other_sites_can_neither_read_nor_change(client, headers):
    assert client.get("/review/export", headers=headers).status_code == 403
    assert client.post("/review/documents", json={"text": "Ben"}, headers=headers).status_code == 403
    assert client.get("/review").json()["states"] == []


def test_a_token(workshop):
    with client_of(workshop, "secret") as client:
        ways = (
            {},
            {"headers": {"authorization": "Bearer wrong"}},
            {"headers": {"authorization": "Bearer secret"}},
        )
        codes = [
            client.post("/extract", json=ASK, **way).status_code for way in (*ways, {"auth": ("", "secret")})
        ]
    assert codes == [401, 401, 200, 200]


def test_another_address_needs_a_token(cli, model_folder):
    outcome = cli("serve", model_folder, "--host", "0.0.0.0")
    assert outcome.code == 2
    assert "--token" in outcome.err


def test_decisions_are_training_data_and_can_be_undone(client, workshop, file):
    item = client.post("/review/documents", json={"text": "Ben moved to Lulea."}).json()
    item["document"]["entities"][1]["label"] = "TOWN"
    decision = {"version": item["version"], "state": "reviewed", "document": item["document"]}
    assert client.put("/review/documents/1", json=decision).status_code == 200
    assert client.put("/review/documents/1", json=decision).status_code == 409
    expected = [marked("[Ben|PER] moved to [Lulea|TOWN].")]
    assert spanlore.read(file("a.jsonl", client.get("/review/export").content)) == expected
    assert spanlore.read(workshop.reviews.path) == expected
    client.post("/review/undo")
    assert client.get("/review/export").text == ""


def test_the_service_answers_while_it_is_taught(client, monkeypatch):
    document = {"text": ASK["texts"][0], "entities": [{"start": 4, "end": 9, "label": "ACT"}]}
    client.post("/review/documents", json={"text": document["text"]})
    client.put("/review/documents/1", json={"version": 0, "state": "reviewed", "document": document})
    meanwhile, teach = [], spanlore.teach

    def asking_first(*arguments, **options):
        meanwhile.extend(documents(client.post("/extract", json=ASK)))
        return teach(*arguments, **options)

    monkeypatch.setattr(spanlore, "teach", asking_first)
    assert client.post("/review/teach").status_code == 200
    assert named(meanwhile[0]) == [("Ben", "PER"), ("Lulea", "LOC")]
    assert named(documents(client.post("/extract", json=ASK))[0]) == [("moved", "ACT")]


def test_newer_reviews_are_refused(client, workshop):
    client.post("/review/documents", json={"text": "Ben"})
    with closing(sqlite3.connect(workshop.reviews.path)) as db:
        db.execute("PRAGMA user_version = 99")
    with pytest.raises(SpanloreError, match="Upgrade spanlore"):
        spanlore.read(workshop.reviews.path)
