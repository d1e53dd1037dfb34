import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from support import SMALL

import spanlore
from spanlore import Document
from spanlore.apps.jobs.parts import Parts


@pytest.fixture(scope="module")
def exported(model, tmp_path_factory):
    """It starts in a fraction of the time that torch takes."""
    folder = tmp_path_factory.mktemp("exported") / "model"
    spanlore.export(model, folder)
    return folder


def corpus(path, size):
    spanlore.write((Document(SMALL[n % len(SMALL)].text, id=n) for n in range(size)), path)
    return path


def started(*arguments, **variables):
    command = [sys.executable, "-m", "spanlore", "extract", *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | variables)


def await_a_part(job, output):
    while not any(Path(f"{output}.partial").glob("[!.]*.jsonl")):
        assert job.poll() is None
        time.sleep(0.01)


def test_a_killed_job_resumes_without_repeating_work(cli, exported, tmp_path, monkeypatch):
    source, output = corpus(tmp_path / "in.jsonl", 128 * 20), tmp_path / "out.jsonl"
    with started(exported, source, "-o", output) as job:
        await_a_part(job, output)
        job.kill()
    assert not output.exists()
    computed, compute = [], Parts.compute
    monkeypatch.setattr(Parts, "compute", lambda *arguments: computed.append(compute(*arguments)))
    assert cli("extract", exported, source, "-o", output).code == 0
    assert 0 < len(computed) < 20
    assert output.read_text() == cli("extract", exported, source).out
    assert sorted(os.listdir(tmp_path)) == ["in.jsonl", "out.jsonl"]


def test_parts_of_another_task_are_not_reused(cli, exported, tmp_path):
    source, output = corpus(tmp_path / "in.jsonl", 128 * 10), tmp_path / "out.jsonl"
    with started(exported, source, "-o", output) as job:
        await_a_part(job, output)
        job.kill()
    cli("extract", exported, source, "-o", output, "--min-score", 1)
    assert output.read_text() == cli("extract", exported, source, "--min-score", 1).out


def test_a_bad_record_is_set_aside(cli, exported, file, tmp_path):
    file("in/a.jsonl", '{"text": "Ben"}\n{"text": 5}\nnot json\n{"text": "Ines"}\n')
    file("in/b.pdf", b"%PDF- broken")
    file("in/c.txt", "Ostby")
    outcome = cli("extract", exported, tmp_path / "in", "-o", tmp_path / "out.jsonl")
    assert outcome.code == 2
    assert [d.text for d in spanlore.read(tmp_path / "out.jsonl")] == ["Ben", "Ines", "Ostby"]
    reasons = [
        json.loads(line)["reason"] for line in (tmp_path / "out.jsonl.rejected").read_text().splitlines()
    ]
    assert [Path(reason.partition(": ")[0]).name for reason in reasons] == [
        "a.jsonl, line 2",
        "a.jsonl, line 3",
        "b.pdf",
    ]


def test_uncalibrated_scores_are_called_so_once(cli, train, exported, tmp_path):
    train(method="tagger", epochs=1).save(tagger := tmp_path / "tagger")
    for output in ((), ("-o", tmp_path / "out.jsonl")):
        assert cli("extract", tagger, "--text", "Ben", *output).err.count("uncalibrated for entities") == 1
    assert "uncalibrated" not in cli("extract", exported, "--text", "Ben").err


def test_standard_input(exported):
    command = [sys.executable, "-m", "spanlore", "extract", exported]
    printed = subprocess.check_output(command, input=b"Ben moved to Lulea.")
    assert [entity["text"] for entity in json.loads(printed)["entities"]] == ["Ben", "Lulea"]


def test_ray_gives_the_result_of_one_process_when_a_worker_is_killed(cli, exported, tmp_path):
    source, output = corpus(tmp_path / "in.parquet", 128 * 40), tmp_path / "out.parquet"
    with (
        tempfile.TemporaryDirectory() as logs,  # a short path, for Ray's sockets
        started(exported, source, "-o", output, "--ray", RAY_TMPDIR=logs) as job,
    ):
        await_a_part(job, output)
        family = psutil.Process(job.pid).children(recursive=True)
        next(process for process in family if "MapWorker" in " ".join(process.cmdline())).kill()
        assert len(list(Path(f"{output}.partial").glob("[!.]*.jsonl"))) < 40
        assert job.wait(240) == 0
        written = {file.name for file in Path(logs).rglob("*.log")}
        assert "dashboard.log" not in written  # of the API server, which would ask metadata addresses
    cli("extract", exported, source, "-o", tmp_path / "alone.parquet")
    assert output.read_bytes() == (tmp_path / "alone.parquet").read_bytes()


def test_a_users_file_with_the_name_of_the_rejects_survives(cli, exported, file, tmp_path):
    notes, output = file("out.jsonl.rejected", "Why I rejected these.\n"), tmp_path / "out.jsonl"
    good, bad = file("good.jsonl", '{"text": "Ben"}\n'), file("bad.jsonl", '{"text": "Ben"}\n{"text": 5}\n')
    assert cli("extract", exported, good, "-o", output).code == 0
    output.chmod(0o600)
    assert "out.jsonl.rejected-2" in cli("extract", exported, bad, "-o", output, "--overwrite").err
    assert {path.stat().st_mode & 0o777 for path in (output, tmp_path / "out.jsonl.rejected-2")} == {0o600}
    assert cli("extract", exported, good, "-o", output, "--overwrite").code == 0
    assert (notes.read_text(), list(tmp_path.glob("*.rejected*"))) == ("Why I rejected these.\n", [notes])


@pytest.mark.parametrize("content", [[], ["keep.txt"]])
def test_a_users_folder_with_the_name_of_the_parts_survives(cli, exported, tmp_path, content):
    (folder := tmp_path / "out.jsonl.partial").mkdir()
    for name in content:
        (folder / name).touch()
    assert "in the way" in cli("extract", exported, "--text", "Ben", "-o", tmp_path / "out.jsonl").err
    assert os.listdir(folder) == content


def test_parts_are_private_and_what_appears_meanwhile_survives(cli, exported, file, tmp_path, monkeypatch):
    output, folder, compute = tmp_path / "out.jsonl", tmp_path / "out.jsonl.partial", Parts.compute

    def while_another_writes(*arguments):
        file("out.jsonl", "Another writer's.")
        file("out.jsonl.partial/notes.jsonl", "Mine.")
        compute(*arguments)

    monkeypatch.setattr(Parts, "compute", while_another_writes)
    assert "already exists" in cli("extract", exported, "--text", "Ben", "-o", output).err
    assert (output.read_text(), folder.stat().st_mode & 0o077) == ("Another writer's.", 0)
    assert cli("extract", exported, "--text", "Ben", "-o", output, "--overwrite").code == 0
    assert [path.name for path in folder.glob("*.jsonl")] == ["notes.jsonl"]
