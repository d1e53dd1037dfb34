import json
import subprocess
import sys

import pytest
import torch
from support import FAMILIES, SMALL, WORKSHOP, assert_same_results, ruined_product

import spanlore
from spanlore import SpanloreError
from spanlore.backends.torch import tracing

TEXTS = ["Ben moved to Lulea.", "", "In Upper Tarn, they hired Mira Tollund. " * 30, "Ines"]


def assert_exports_alike(model, folder, texts=TEXTS):
    expected, found = (
        list(model.extract_many(texts)),
        list(spanlore.export(model, folder).extract_many(texts)),
    )
    assert any(document.entities for document in expected)
    assert_same_results(found, expected)
    assert [e.evidence for d in found for e in d.entities] == [
        e.evidence for d in expected for e in d.entities
    ]
    return found


@pytest.fixture(scope="module")
def quantised(model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("int8") / "model"
    spanlore.export(model, folder, int8=True)
    return folder


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_with_lookup(train, encoder_of, kb, family, tmp_path):
    model = train(encoder=encoder_of(family), kb=kb, unsure_below=1.1, epochs=12)
    assert any(e.evidence for d in assert_exports_alike(model, tmp_path / "out") for e in d.entities)


@pytest.mark.parametrize("lookup", [False, True])
def test_the_tagger(train, kb, lookup, tmp_path):
    options = {"kb": kb, "unsure_below": 1.1, "passages": 2} if lookup else {}
    assert_exports_alike(train(method="tagger", epochs=8, **options), tmp_path / "out")


@pytest.mark.parametrize("update", [False, True])
def test_all_three_layers(train, update, tmp_path):
    documents = spanlore.read(WORKSHOP / "linked.jsonl")[:4]
    model = train(documents, epochs=50, coreference_update=update)
    found = assert_exports_alike(model, tmp_path / "out", [*(d.text for d in documents), "A", ""])
    assert any(d.relations for d in found)
    assert any(d.clusters for d in found)


def test_an_export_runs_without_torch(quantised):
    script = (
        "import sys; sys.modules['torch'] = sys.modules['transformers'] = None;"
        "from spanlore.apps.cli import main; main()"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script, "extract", quantised, "--text", TEXTS[0]]
    )
    assert [entity["text"] for entity in json.loads(printed)["entities"]] == ["Ben", "Lulea"]


def test_int8_results_ignore_batch_mates(quantised):
    model = spanlore.load(quantised)
    assert_same_results(list(model.extract_many(TEXTS)), list(map(model.extract, TEXTS)), tolerance=0)


def test_results_ignore_the_number_of_cores(quantised, monkeypatch):
    results = []
    for cores in ("1", "3"):
        monkeypatch.setenv("OMP_NUM_THREADS", cores)
        results.append(list(spanlore.load(quantised).extract_many(TEXTS)))
    assert any(document.entities for document in results[0])
    assert_same_results(*results, tolerance=0)


def test_a_ruined_quantisation_is_refused(model, tmp_path, monkeypatch):
    """Field case quantisation."""
    monkeypatch.setattr(tracing, "_LOOSE_TOLERANCE", 10)
    monkeypatch.setattr(tracing, "product_of", ruined_product)
    with pytest.raises(SpanloreError, match=r"would fall from 100\.0 to"):
        spanlore.export(model, tmp_path / "out", int8=True)
    assert not list(tmp_path.iterdir())


def test_what_an_export_cannot_do_is_said(train, encoder_of, quantised, tmp_path):
    with pytest.raises(SpanloreError, match="runs on torch only"):
        spanlore.export(
            train(SMALL[:1], method="template", encoder=encoder_of("bart"), epochs=1), tmp_path / "a"
        )
    with pytest.raises(SpanloreError, match="can only extract"):
        spanlore.teach(quantised, SMALL)


def test_a_graph_that_froze_a_length_is_refused(train, encoder_of, tmp_path):
    model = train(encoder=encoder_of("longformer"), epochs=1)
    with pytest.raises(SpanloreError, match="would differ from it"):
        spanlore.export(model, tmp_path / "fast", max_loss=1)


def test_the_newer_exporter_takes_over_when_the_tracing_one_is_gone(model, tmp_path, monkeypatch):
    export = torch.onnx.export

    def without_tracing(*arguments, dynamo=True, **options):
        if not dynamo:
            raise NotImplementedError
        return export(*arguments, **options)

    monkeypatch.setattr(torch.onnx, "export", without_tracing)
    exported = spanlore.export(model, tmp_path / "fast")
    texts = [own.text for own in SMALL]
    assert_same_results(list(exported.extract_many(texts)), list(model.extract_many(texts)))
