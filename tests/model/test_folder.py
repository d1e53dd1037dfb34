import json
import resource
import shutil
import zlib

import pytest
from support import SMALL, marked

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


def test_a_model_whose_folder_has_moved_saves_its_examples(folder):
    model = spanlore.load(folder)
    moved = folder.rename(folder.with_name("moved"))
    model.save(folder)
    assert (folder / "examples.jsonl").read_text() == (moved / "examples.jsonl").read_text()


def test_an_export_whose_folder_has_moved_can_be_saved(model, tmp_path):
    exported = spanlore.export(model, tmp_path / "fast")
    (tmp_path / "fast").rename(tmp_path / "moved")
    exported.save(tmp_path / "copy")
    assert spanlore.load(tmp_path / "copy").evaluate(SMALL) == exported.evaluate(SMALL)


def test_a_model_finds_its_knowledge_base_whether_they_move_together_or_not(train, kb, tmp_path):
    (tmp_path / "a").mkdir()
    own = shutil.copy(kb.path, tmp_path / "a" / "notes.kb")
    train(kb=own, epochs=1, output=tmp_path / "a" / "model")
    alone = shutil.copytree(tmp_path / "a" / "model", tmp_path / "alone")
    assert spanlore.load(alone)._model.store.path == own
    (tmp_path / "a").rename(tmp_path / "b")
    assert spanlore.load(tmp_path / "b" / "model")._model.store.path == tmp_path / "b" / "notes.kb"


def test_other_line_ends_are_no_damage(folder, model):
    for path in [*folder.rglob("*.json"), *folder.rglob("*.jsonl")]:
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert spanlore.load(folder).evaluate(SMALL) == model.evaluate(SMALL)


def test_overwriting_keeps_the_users_files_and_edited_card(train, kb, folder):
    theirs = {"NOTES.txt": "mine", "README.md": "My card", "encoder/notes.txt": "mine", ".git/HEAD": "ref"}
    for name, text in theirs.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    (folder / "corrections.jsonl").write_text('{"text": "stale"}')
    train(kb=shutil.copy(kb.path, folder / "own.kb"), epochs=1, output=folder, overwrite=True)
    assert {name: (folder / name).read_text() for name in theirs} == theirs
    assert spanlore.load(folder)._model.store.path == folder / "own.kb"
    assert not (folder / "corrections.jsonl").exists()


def test_overwriting_renews_an_unedited_card_and_keeps_permissions(train, folder):
    for path in (folder, *folder.rglob("*")):
        path.chmod(path.stat().st_mode & 0o700)
    train([marked("[Ben|who] left.")], epochs=1, output=folder, overwrite=True)
    assert '"who"' in (folder / "README.md").read_text()
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.rglob("*"))} == {0}


def test_training_leaves_a_users_checkpoint_folder(train, file, tmp_path):
    kept = [file(f"mine.checkpoint/{name}", "mine") for name in ("keep.txt", "best.safetensors")]
    train(epochs=1, folds=2, output=tmp_path / "mine")
    assert sorted((tmp_path / "mine.checkpoint").iterdir()) == sorted(kept)
