from types import SimpleNamespace

import pytest
from support import SMALL, marked

import spanlore
from spanlore import SpanloreError
from spanlore.text.layout import Layout
from spanlore.training.data import sampled
from spanlore.training.plan import ONE_PASS_SENTENCES


def test_a_sample_is_seeded_and_keeps_each_document_in_its_corpus():
    corpora = [[Layout.of(marked(f"[{name}|{name}] {n}")) for n in range(40)] for name in "ab"]

    def texts(count, seed):
        return [[layout.document.text for layout in corpus] for corpus in sampled(corpora, count, seed)]

    first, second = texts(30, seed=0)
    assert len(first) + len(second) == 30
    assert ({text[0] for text in first}, {text[0] for text in second}) == ({"a"}, {"b"})
    assert texts(30, seed=0) == [first, second] != texts(30, seed=1)
    assert list(map(len, texts(1000, seed=0))) == [40, 40]


def test_the_command_learns_from_a_sample(cli, encoder, tmp_path):
    spanlore.write(SMALL, tmp_path / "a.jsonl")
    cli(
        "pretrain",
        tmp_path / "a.jsonl",
        "-o",
        tmp_path / "m",
        "--sample",
        3,
        "--encoder",
        encoder,
        "--epochs",
        1,
    )
    assert len(spanlore.read(tmp_path / "m" / "examples.jsonl")) == 3


@pytest.mark.parametrize(("count", "message"), [(0, "Give 1 or more"), (1, "a larger --sample")])
def test_too_small_a_sample(train, count, message):
    with pytest.raises(SpanloreError, match=message):
        train([marked("[Ben|PER]"), *(marked(f"no {n}") for n in range(99))], sample=count)


@pytest.mark.parametrize(("sentences", "epochs"), [(ONE_PASS_SENTENCES, 1), (ONE_PASS_SENTENCES - 1, None)])
def test_pretraining_makes_one_pass_over_a_large_corpus(monkeypatch, encoder, sentences, epochs):
    monkeypatch.setattr(
        "spanlore.training.learning.fit",
        lambda plan, *_: SimpleNamespace(settings=plan.settings, knowledge=None),
    )
    monkeypatch.setattr("spanlore.training.learning.compiled", lambda model, *_: model)
    model = spanlore.pretrain([marked("[Ben|PER]")] * sentences, encoder=encoder)
    assert model._model.settings.epochs == epochs
