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
    monkeypatch.setattr(Parts, "compute", lambda *own: computed.append(compute(*own)))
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
        next(own for own in family if "MapWorker" in " ".join(own.cmdline())).kill()
        assert len(list(Path(f"{output}.partial").glob("[!.]*.jsonl"))) < 40
        assert job.wait(240) == 0
        written = {file.name for file in Path(logs).rglob("*.log")}
        assert "dashboard.log" not in written  # of the API server, which would ask metadata addresses
    cli("extract", exported, source, "-o", tmp_path / "alone.parquet")
    assert output.read_bytes() == (tmp_path / "alone.parquet").read_bytes()
