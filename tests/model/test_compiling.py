"""A model of the default precision extracts by int8 graphs, and keeps its full weights to learn with."""

import json
import shutil
import subprocess
import sys

import pytest
from support import FAMILIES, SMALL, assert_same_results, marked, named, ruined_product

import spanlore
from spanlore.backends import frozen
from spanlore.backends.torch import tracing
from spanlore.model import compiled, compiling, extractor
from spanlore.model.extractor import model_of

TEXTS = ["Ben moved to Lulea.", "", "In Upper Tarn, they hired Mira Tollund. " * 30, "Ines moved to Ostbye."]
CORRECTION = marked("[Omar Selby|PER] drove the [truck|VEHICLE].")
WITHOUT_TORCH = (
    "import sys; sys.modules['torch'] = sys.modules['transformers'] = None;"
    "from spanlore.apps.cli import main; main()"
)


def results(model):
    return list(model.extract_many(TEXTS))


def content(folder, pattern):
    return {file.name: file.read_bytes() for file in folder.glob(pattern)}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("compiled") / "model"


@pytest.fixture(scope="module", autouse=True)
def trained(train, encoder, folder):
    (terms := folder.with_name("places.csv")).write_text("id,name\n1,Ostby\n2,Lulea\n")
    (kb := spanlore.KnowledgeBase(folder.with_name("places.kb"))).add(terms, terms=True, label="LOC")
    return train(precision="auto", kb=kb, sentence_encoder=encoder, epochs=15, output=folder)


@pytest.fixture
def unfinished(model):
    """As a model of an earlier release is: of the default precision, and without graphs."""
    old = model_of(model)
    settings = old.settings.model_copy(update={"precision": "auto"})
    method = type(old.method)(old.method.encoder.copy(), settings, old.inventory)
    method.inherit(old.method)
    return spanlore.Extractor(type(old)(method.eval(), old.provenance), spanlore.Notices())


def test_it_extracts_and_links_without_torch(folder):
    command = [sys.executable, "-c", WITHOUT_TORCH, "extract", folder, "--text", TEXTS[0], "--text", TEXTS[3]]
    first, _ = map(json.loads, subprocess.check_output(command).splitlines())
    assert [entity["text"] for entity in first["entities"]] == ["Ben", "Lulea"]
    assert first["entities"][1]["links"][0]["id"] == "2"


def test_the_trained_the_loaded_and_the_exported_model_agree(trained, folder, tmp_path):
    assert trained.measurements["int8"]["passed"]
    assert any(document.entities for document in results(trained))
    for other in (spanlore.load(folder), spanlore.export(folder, tmp_path / "fast")):
        assert_same_results(results(other), results(trained), tolerance=0)


def test_the_word_table_the_tokenizer_and_the_sentence_encoder_are_stored_once(folder):
    assert {file.suffix for file in (folder / "onnx").iterdir() if file.name != "network.json"} == {".onnx"}
    assert [own.name for own in folder.glob("sentence-*")] == ["sentence-onnx"]


def test_teaching_the_heads_keeps_the_encoders_files_also_when_the_folder_is_gone(
    folder, tmp_path, monkeypatch
):
    model = spanlore.load(shutil.copytree(folder, tmp_path / "old"))
    shutil.rmtree(tmp_path / "old")
    monkeypatch.delattr(compiling, "encoder_graphs")
    spanlore.teach(model, [CORRECTION], max_loss=1, progress=False).save(tmp_path / "new")
    for pattern in ("encoder/*", "onnx/encoder*"):
        assert content(tmp_path / "new", pattern) == content(folder, pattern) != {}
    network = model_of(tmp_path / "new").predictor
    assert ("truck", "VEHICLE") in named(network.predict([CORRECTION])[0])


def test_weights_that_were_written_over_are_not_mixed_with_loaded_ones(trained, folder, tmp_path):
    model = spanlore.load(shutil.copytree(folder, tmp_path / "old"))
    model.extract(TEXTS[0])
    (tmp_path / "old" / "encoder" / "model.safetensors").write_bytes(b"other")
    assert_same_results(results(model), results(trained), tolerance=0)
    with pytest.raises(spanlore.SpanloreError, match="has changed since"):
        model.save(tmp_path / "new")


def test_a_tuned_encoder_gets_new_graphs(trained, folder, tmp_path):
    corrections = [marked(f"[Ben|PER] drove {number} [trucks|VEHICLE].") for number in range(40)]
    spanlore.teach(trained, corrections, max_loss=1, progress=False).save(tmp_path / "new")
    assert content(tmp_path / "new", "onnx/encoder*") not in ({}, content(folder, "onnx/encoder*"))
    assert ("trucks", "VEHICLE") in named(spanlore.load(tmp_path / "new").extract("Ben drove 77 trucks."))


def test_training_goes_on_from_it(train, trained, folder):
    further = train(
        None, start_from=folder, keep_all=True, precision="auto", epochs=1, encoder=None, learning_rate=1e-9
    )
    assert further.extract(TEXTS[0]) == trained.extract(TEXTS[0])


def test_a_gpu_gets_the_full_weights(trained, folder, monkeypatch):
    expected = trained.extract(TEXTS[0])
    for module in (compiled, extractor):
        monkeypatch.setattr(module, "has_gpu", lambda: True)
    model = spanlore.load(folder)
    assert model.notices.count("gpu") == 1
    assert model_of(model).predictor.network is model_of(model).method.network
    assert model.extract(TEXTS[0]) == expected


def test_saving_makes_graphs_unless_a_precision_was_chosen(unfinished, model_folder, tmp_path):
    unfinished.save(tmp_path / "model")
    assert (tmp_path / "model" / "onnx").exists()
    assert not (model_folder / "onnx").exists()
    assert list(spanlore.load(tmp_path / "model").extract_many(SMALL)) == list(unfinished.extract_many(SMALL))


@pytest.mark.parametrize(("tolerance", "reason"), [(0.2, "would differ from it"), (10, "sure results")])
def test_graphs_that_fail_a_check_are_left_out(unfinished, tmp_path, monkeypatch, tolerance, reason):
    monkeypatch.setattr(tracing, "_INT8_TOLERANCE", tolerance)
    monkeypatch.setattr(tracing, "product_of", ruined_product)
    unfinished.save(tmp_path / "model")
    (notice,) = unfinished.notices
    assert reason in notice.message
    loaded = spanlore.load(tmp_path / "model")
    loaded.save(tmp_path / "again")
    assert not len(loaded.notices)
    assert not list(tmp_path.glob("*/onnx"))
    assert_same_results(results(loaded), results(unfinished), tolerance=0)


@pytest.mark.parametrize("family", [*FAMILIES[1:], "electra", "longformer"])
def test_each_family_gets_graphs_that_can_have_them(train, encoder_of, family):
    model = train(SMALL[:2], encoder=encoder_of(family), precision="auto", epochs=1)
    assert model.measurements["int8"]["passed"] == (family != "longformer")


def test_a_named_encoder_is_cached_and_a_damaged_cache_only_misses(encoder, tmp_path, monkeypatch):
    first = frozen.frozen_network(str(encoder), "auto", tmp_path)
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:-50])
    assert frozen.frozen_network(str(encoder), "auto", tmp_path).files.keys() == first.files.keys()
    monkeypatch.delattr(tracing, "frozen_graphs")
    again = frozen.frozen_network(str(encoder), "auto", tmp_path)
    assert (again.precision, again.fingerprint) == ("int8", first.fingerprint)
