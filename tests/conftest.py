from functools import cache
from typing import NamedTuple

import pytest
import torch
from hypothesis import HealthCheck, settings
from support import NOTES, QUICK, SMALL, make_encoder

import spanlore
from spanlore.apps.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=80,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
torch.set_num_threads(1)  # tiny models gain nothing from more, and a busy machine makes threads wait


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPANLORE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def kb(tmp_path_factory):
    folder = tmp_path_factory.mktemp("knowledge")
    for number, note in enumerate(NOTES):
        (folder / f"note-{number}.txt").write_text(note)
    kb = spanlore.KnowledgeBase(tmp_path_factory.mktemp("kb") / "notes.kb")
    kb.add(folder)
    return kb


@pytest.fixture(scope="session")
def encoder_of(tmp_path_factory):
    return cache(lambda family: make_encoder(family, tmp_path_factory.mktemp(family)))


@pytest.fixture(scope="session")
def encoder(encoder_of):
    return encoder_of("bert")


@pytest.fixture(scope="session")
def train(encoder):
    def train(documents=SMALL, **options):
        return spanlore.train(
            documents, **{"encoder": encoder, "epochs": 30, "progress": False} | QUICK | options
        )

    return train


@pytest.fixture(scope="session")
def model(train):
    return train()


@pytest.fixture(scope="session")
def model_folder(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved") / "model"
    model.save(folder)
    return folder


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        return Outcome(stopped.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def file(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def pytest_make_parametrize_id(val, argname):
    # Archives hold the time they were made, and parallel workers must agree on every test's name.
    return argname if isinstance(val, bytes) else None
