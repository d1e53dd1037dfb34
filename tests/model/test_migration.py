"""Folders of format versions 1 and 2, made here by turning today's back."""

import json
import shutil
import zlib

import pytest
import torch
from safetensors.torch import load_file, save_file
from support import SMALL, assert_same_results, linked, marked

import spanlore
from spanlore.model.migration import migrated_heads

TEXTS = [document.text for document in SMALL[:3]]


def turned_back(folder, version=2, settings=(), inventory=(), **changes):
    stored = json.loads((folder / "spanlore.json").read_text())
    stored["settings"] |= {"lookup": "statements", "attention": "blocks", "reread_below": 0.7} | dict(
        settings
    )
    stored["inventory"] |= {"stand_ins": {}, "relation_types": {}} | dict(inventory)
    stored["checksums"] = {name: zlib.crc32((folder / name).read_bytes()) for name in stored["checksums"]}
    (folder / "spanlore.json").write_text(json.dumps(stored | {"format_version": version} | changes))
    return folder


def test_a_cascade_opens_as_its_teacher_and_its_student_by_name(train, model_folder, tmp_path):
    train([marked("[Ben|who] left.")], epochs=1, output=tmp_path / "both")
    turned_back(shutil.copytree(model_folder, tmp_path / "both" / "teacher"))
    turned_back(tmp_path / "both", is_cascade=True)
    assert spanlore.load(tmp_path / "both" / "student").labels == ("who",)
    spanlore.load(tmp_path / "both").save(tmp_path / "again")
    assert spanlore.load(tmp_path / "again").evaluate(SMALL)["entities"]["f1"] == 1
    assert [document.text for document in spanlore.read(tmp_path / "again" / "examples.jsonl")] == [
        "Ben left."
    ]


def test_a_model_that_read_passages_keeps_its_weights_and_knowledge_base(model_folder, kb, tmp_path):
    folder = shutil.copytree(model_folder, tmp_path / "old")
    heads, encoder = folder / "heads.safetensors", folder / "encoder" / "model.safetensors"
    types, weights = torch.randn(7, 32), load_file(encoder)
    weights["embeddings.word_embeddings.weight"] -= types[0]  # which the reader adds again to all input
    save_file(weights, encoder)
    save_file(load_file(heads) | {"reader.types": types}, heads)
    turned_back(folder, 1, {"lookup": "passages"}, {"looks_up": True}, knowledge_base=str(kb.path))
    same_weights = turned_back(shutil.copytree(model_folder, tmp_path / "plain"))
    assert_same_results(
        *(list(spanlore.load(f, kb=False).extract_many(TEXTS)) for f in (folder, same_weights))
    )
    assert spanlore.load(folder)._model.store.path == kb.path


def test_what_an_older_bases_label_words_implied_becomes_part_of_its_weights():
    torch.manual_seed(0)
    meanings, implied, weight, bias, vector = map(torch.randn, [(3, 5), (9, 5), (3, 8), (3,), (8,)])
    stored = {"meanings": meanings, "implied.weight": implied, "weight": weight.clone(), "bias": bias.clone()}
    heads = migrated_heads({f"spans.classify.0.{name}": value for name, value in stored.items()}, "span")
    expected = weight @ vector + bias + meanings @ implied.T @ torch.cat([vector, torch.ones(1)])
    assert len(heads) == 2
    torch.testing.assert_close(
        heads["spans.classify.0.weight"] @ vector + heads["spans.classify.0.bias"], expected
    )


def test_an_older_model_takes_its_relations_types_from_its_examples(train, tmp_path):
    train(
        [linked("[Ben|PER] left [Ostby|LOC].", [("Ben", "left", "Ostby")])], epochs=1, output=tmp_path / "old"
    )
    inventory = spanlore.load(turned_back(tmp_path / "old"))._model.inventory
    assert inventory.relation_types == {"left": [("PER", "LOC")]}


@pytest.mark.parametrize("setting", ["abbreviations", "recurring_names"])
def test_a_setting_that_a_model_was_saved_without_stays_off(model_folder, tmp_path, setting):
    manifest = turned_back(shutil.copytree(model_folder, tmp_path / "old"), 1) / "spanlore.json"
    stored = json.loads(manifest.read_text())
    assert stored["settings"].pop(setting)
    manifest.write_text(json.dumps(stored))
    assert not getattr(spanlore.load(tmp_path / "old")._model.settings, setting)


def test_the_default_cues_that_a_model_stored_give_way_to_todays_and_the_users_stay(model_folder, tmp_path):
    default = (
        "not only, not just, no doubt, without doubt, without delay, no fewer, no less, no more than, no later, "
        "not least, not surprisingly, no one but, no wonder"
    )
    cues = {"ignored": default.split(", "), "negated_before": ["kein"]}
    old = turned_back(shutil.copytree(model_folder, tmp_path / "old"), settings={"cues": cues})
    spanlore.load(old).save(tmp_path / "new")
    stored = json.loads((tmp_path / "new/spanlore.json").read_text())["settings"]["cues"]
    assert {name: phrases for name, phrases in stored.items() if phrases} == {"negated_before": ["kein"]}
