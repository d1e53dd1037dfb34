import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from starlette.testclient import TestClient
from support import SMALL, assert_same_results

from spanlore import Document, Notices
from spanlore.apps.server import Project, batching
from spanlore.apps.server.app import application
from spanlore.formats.jsonl import from_record

ASK = {"texts": ["Ben moved to Lulea."]}


def client_of(project, token=None):
    return TestClient(application(project, token), base_url="http://127.0.0.1:8000")


def documents(reply):
    return [from_record(record, "", Notices()) for record in reply.json()["documents"]]


@pytest.fixture
def project(model_folder, tmp_path):
    return Project(model_folder, {}, tmp_path / "reviews.sqlite")


@pytest.fixture
def client(project):
    with client_of(project) as client:
        yield client


def test_extract_health_and_docs(client, model):
    texts = ["", "Ben moved to Lulea.", "\ud83d"]
    reply = client.post(
        "/extract", content=json.dumps({"texts": texts}), headers={"content-type": "application/json"}
    )
    assert_same_results(documents(reply), list(model.extract_many(texts)))
    assert reply.json()["calibrated"] is True
    assert client.get("/health").json() == {"status": "UP"}
    schema = client.get("/openapi.json").json()
    assert "/extract" in schema["paths"]
    assert "candidates" in schema["components"]["schemas"]["EntityRecord"]["properties"]
    assert "records" in schema["components"]["schemas"]["DocumentRecord"]["properties"]
    assert "https://" not in client.get("/docs").text


def test_concurrent_requests_share_batches_and_equal_serial_ones(client, project, model, monkeypatch):
    """Field case tokenizer-threads."""
    sizes, extract = [], project.models.in_use.extract_many
    monkeypatch.setattr(
        project.models.in_use, "extract_many", lambda texts: sizes.append(len(texts)) or extract(texts)
    )
    texts = [f"{document.text} {number}" for number in range(6) for document in SMALL]
    with ThreadPoolExecutor(16) as clients:
        replies = list(clients.map(lambda text: client.post("/extract", json={"texts": [text]}), texts))
    assert_same_results([documents(reply)[0] for reply in replies], list(map(model.extract, texts)))
    assert max(sizes) > 1


def test_a_small_request_does_not_wait_for_the_whole_of_a_large_one(project, monkeypatch):
    read = []
    monkeypatch.setattr(project.models.in_use, "extract_many", lambda texts: read.extend(texts) or texts)
    large, small = [Document(str(number)) for number in range(1000)], [Document("Ben")]

    async def ask(texts):
        return [document async for document in project.extract(texts)]

    async def together():
        return await asyncio.gather(ask(large), ask(small))

    with ThreadPoolExecutor(1) as loop:  # a browser test may have left one running in this thread
        assert loop.submit(asyncio.run, together()).result() == [large, small]
    assert read.index(small[0]) < 200


def test_a_full_queue_is_refused_while_health_answers(client, project, monkeypatch):
    busy, release = threading.Event(), threading.Event()
    monkeypatch.setattr(batching, "MOST_WAITING", 1)
    monkeypatch.setattr(
        project.models.in_use, "extract_many", lambda texts: (busy.set(), release.wait(60)) and texts
    )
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
    assert client.get("/review/documents").json()["documents"] == []


def test_a_token(project):
    with client_of(project, "secret") as client:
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


def test_a_service_that_only_extracts_makes_no_file(client, project):
    assert client.post("/extract", json=ASK).status_code == 200
    assert not project.reviews.path.exists()


def test_the_docs_describe_the_token_and_each_refusal(project):
    with client_of(project, "secret") as client:
        schema = client.get("/openapi.json", auth=("", "secret")).json()
        refusal = client.post("/extract", json={}, auth=("", "secret")).json()
    extract, health = schema["paths"]["/extract"]["post"], schema["paths"]["/health"]["get"]
    assert set(extract["responses"]) == {"200", "400", "401", "403", "413", "422", "429"}
    assert {name for way in extract["security"] for name in way} == set(
        schema["components"]["securitySchemes"]
    )
    assert "security" not in health
    name = extract["responses"]["422"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    assert schema["components"]["schemas"][name]["properties"] == {"detail": {"type": "string"}}
    assert isinstance(refusal["detail"], str)
