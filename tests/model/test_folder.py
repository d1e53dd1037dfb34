import json
import resource
import shutil
import zlib

import pytest

import spanlore
from spanlore import SpanloreError


@pytest.fixture
def folder(model_folder, tmp_path):
    return shutil.copytree(model_folder, tmp_path / "model")


@pytest.mark.parametrize(
    "name", ["spanlore.json", "heads.safetensors", "encoder/model.safetensors", "encoder/tokenizer.json"]
)
def test_a_cut_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:-9])
    with pytest.raises(SpanloreError, match=f"damaged: {name}"):
        spanlore.load(folder)
    (folder / name).unlink()
    with pytest.raises(SpanloreError, match=name):
        spanlore.load(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 99}, "newer spanlore"),
        ({"inventory": {}}, "damaged"),
        ({"method": "other"}, "Upgrade"),
    ],
)
def test_a_manifest_that_does_not_fit(folder, change, message):
    manifest = folder / "spanlore.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(SpanloreError, match=message):
        spanlore.load(folder)


def test_checksums_are_crc32(folder):
    stored = json.loads((folder / "spanlore.json").read_text())["checksums"]
    assert "heads.safetensors" in stored
    assert stored == {name: zlib.crc32((folder / name).read_bytes()) for name in stored}


def test_the_examples_may_be_deleted(folder, model):
    (folder / "examples.jsonl").unlink()
    assert spanlore.load(folder).extract("Ben moved to Lulea.") == model.extract("Ben moved to Lulea.")


def test_only_a_model_is_ever_overwritten(model, folder, file):
    with pytest.raises(SpanloreError, match="--overwrite"):
        model.save(folder)
    spanlore.load(folder).save(folder, overwrite=True)
    assert [path.name for path in folder.parent.iterdir()] == ["model"]
    with pytest.raises(SpanloreError, match="is not a model"):
        model.save(file("photos/a.png", "x").parent, overwrite=True)


def test_a_full_disk_leaves_the_old_model(model, folder):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, limits[1]))
    try:
        with pytest.raises(SpanloreError, match="cannot be written"):
            model.save(folder, overwrite=True)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert spanlore.load(folder).labels == model.labels
    assert [path.name for path in folder.parent.iterdir()] == ["model"]
