"""Every benchmark job runs, on toy data and tiny encoders, and gives the figures that its record holds."""

import io
import json
import lzma
import math
import runpy
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from itertools import product
from pathlib import Path
from unittest.mock import patch

import pytest
import spacy
from reviewing import program
from support import NOTES, PEOPLE, PLACES, linked, marked

import spanlore
from benchmarks.__main__ import main
from benchmarks.inputs import DOMAINS
from benchmarks.jobs import JOBS
from benchmarks.models import SMALL_ENCODER
from benchmarks.plot import PICTURES, picture
from benchmarks.runner import Run
from benchmarks.scripts import spacy_peer
from benchmarks.scripts.contenders import KINDS
from spanlore import Link

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks" / "results"
ENCODERS = {
    "roberta-base": "roberta",
    "roberta-large": "roberta",
    "xlm-roberta-base": "xlm-roberta",
    "bert-base-cased": "bert",
    "distilbert-base-cased": "distilbert",
    "facebook/bart-base": "bart",
    SMALL_ENCODER: "bert",
}
# Arms with these in their name differ from another only in the file that they read.
OTHER_DATA = {"ai", "literature", "politics", "science", "mit-restaurant", "atis", "50", "100", "200"}
# Arms and contenders that need an environment of their own.
PEERS = {"presidio", "en_core_web_trf", "en_core_web_lg", "en_core_web_lg, tuned", "SpanMarker"}
SENTENCES = [
    f"[{who}|person] left [Halvex|organisation] for [{where}|location] in [May|misc]."
    for who, where in product(PEOPLE, PLACES[:2])
]


class ToyRun(Run):
    """The real commands, but in this process and for one epoch."""

    def size(self, count):
        return 2

    def execute(self, command, python=None):
        verb = command[1] if command[0] == "spanlore" else None
        if verb in ("train", "pretrain", "distill"):
            command = [*command, "--epochs", "1"]
        elif verb == "export":
            command = [*command, "--max-loss", "1"]  # a model that has learnt nothing has only near ties
        stdout = io.TextIOWrapper(printed := io.BytesIO(), "utf-8", write_through=True)
        with patch.object(sys, "argv", command), redirect_stdout(stdout):
            try:
                runpy.run_module(command[0], run_name="__main__")
            except SystemExit as stopped:
                if stopped.code:
                    raise
        return {"stdout": printed.getvalue().decode(), "seconds": 1, "cpu_seconds": 1, "peak_megabytes": 1}


def write(path, documents):
    path.parent.mkdir(parents=True, exist_ok=True)
    spanlore.write(documents, path)


def write_packed(path, records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(lzma.compress("".join(json.dumps(record) + "\n" for record in records).encode()))


def write_toy_data(data):
    sentences = list(map(marked, SENTENCES))
    abstracts = [
        linked(
            f"[{who}|person] moved to [Ostby|location]. She stayed.", [(who, "in", "Ostby")], [(who, "She")]
        )
        for who in PEOPLE
    ]
    cases = [marked(f"{who} has [{what}|Disease].") for who, what in product(PEOPLE[:2], ("flu", "gout"))]
    cases = [replace(d, entities=[replace(e, links=(Link(e.text),)) for e in d.entities]) for d in cases]
    for part, verb in {"train": "left", "dev": "quit", "test": "sold"}.items():
        reworded = [marked(sentence.replace("left", verb)) for sentence in SENTENCES]
        for folder in ("conll2003", "finance", *(f"crossner/{name}" for name in DOMAINS)):
            write(data / folder / f"{part}.conll", reworded)
        write(data / f"chinese-resume/{part}.conll", [marked("[李 明|NAME] 在 [北 京|LOC] 工 作 。")] * 4)
        write(data / f"scierc/{part}.jsonl", abstracts)
        write(data / f"linking/ncbi-disease/{part}.jsonl", cases)
    terms = [{"id": name, "name": name, "label": "Disease"} for name in ("flu", "gout")]
    write(data / "linking/esco-skills/test.jsonl", cases)
    for name in ("ncbi-disease", "esco-skills"):
        write_packed(data / f"linking/{name}/terms.jsonl.xz", terms)
    for name in (
        "few-shot/mit-movie/10-shot.conll",
        "few-shot/mit-movie/test.conll",
        "pretraining/few-nerd.conll",
    ):
        write(data / name, sentences)
    for name in ("definitions", "reuters-1987", *(f"wikipedia-{name}" for name in DOMAINS)):
        articles = ({"title": note.split()[0], "text": note} for note in NOTES)
        write_packed(data / f"corpora/{name}.jsonl.xz", articles)
    denied = {"start": 3, "end": 6, "label": "Disease", "attributes": {"negated": True, "uncertain": True}}
    for name in ("negex", "genia-train", "genia-dev"):
        write_packed(data / f"negation/{name}.jsonl.xz", [{"text": "No flu.", "entities": [denied]}])
    letter = {"id": "1", "text": "Ben: 555 0142", "entities": [{"start": 0, "end": 3, "label": "PERSON"}]}
    write_packed(data / "pii/presidio-synth.jsonl.xz", [letter])
    (data.parent / "tools").mkdir()
    respelling = "import sys; sys.stdout.write(sys.stdin.read().replace('Ostby', 'Ulmka'))"
    (data.parent / "tools/private_names.py").write_text(respelling)


@pytest.fixture(scope="module")
def toy(tmp_path_factory, encoder_of, model_folder):
    """A working folder with toy data, in which each encoder's name is the path of a tiny one."""
    folder = tmp_path_factory.mktemp("benchmarks")
    write_toy_data(folder / "data")
    for script in sorted((ROOT / "tests/toy_data").glob("*.py")):  # each writes the data of further jobs
        runpy.run_path(str(script))["write"](folder / "data")
    for name, family in ENCODERS.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).symlink_to(encoder_of(family))
    (folder / "dslim").mkdir()
    (folder / "dslim/bert-base-NER").symlink_to(model_folder)
    with pytest.MonkeyPatch.context() as patches:
        patches.chdir(folder)
        patches.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        yield folder


def records(job):
    return json.loads((RESULTS / f"{job}.json").read_text())


def figures(result, path=()):
    """Each leaf of a result by its path of keys."""
    if not isinstance(result, dict):
        return {path: result}
    return {k: v for key, part in result.items() for k, v in figures(part, (*path, key)).items()}


@pytest.mark.parametrize("job", JOBS)
def test_a_job_gives_the_figures_of_its_record(job, toy):
    if job == "speed-workbench":
        program("chromium")
    arms = [arm for arm in JOBS[job] if not (OTHER_DATA | PEERS) & {*arm.split("/")}]
    recorded = {record["arm"]: figures(record["result"]) for record in records(job)}
    assert recorded.keys() & arms
    for arm in arms:
        run = ToyRun(job, arm, 0, toy / "data", toy / "work", toy / "results", 1)
        run.perform(JOBS[job][arm])
        given = figures(run.record["result"])
        # A toy model may find nothing, and then has no calibration error.
        unmeasured = {"calibration_error", *PEERS}
        assert given.keys() >= {path for path in recorded.get(arm, ()) if unmeasured.isdisjoint(path)}
        assert all(math.isfinite(value) for value in given.values() if not isinstance(value, str | list))


def test_jobs_and_result_files_match():
    assert {path.name for path in RESULTS.iterdir()} == {f"{job}.json" for job in JOBS}
    for job, arms in JOBS.items():
        assert {record["arm"] for record in records(job)} <= arms.keys()


def test_the_docs_name_every_job():
    pages = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    assert [job for job in JOBS if f"`{job}`" not in pages] == []


@pytest.mark.parametrize("job", PICTURES)
def test_the_docs_show_the_recorded_results(job):
    assert (ROOT / f"docs/{job}.svg").read_text() == picture(job)


def test_a_peer_is_tuned_and_answers_from_another_process(tmp_path):
    nlp, gold = spacy.blank("en"), [marked("The [Halvex|organisation] yard"), marked("[Ada|person]")]
    nlp.add_pipe("ner")
    nlp.initialize()
    write(tmp_path / "train.jsonl", gold * 4)
    spacy_peer.tune(nlp, tmp_path / "train.jsonl", 20, tmp_path / "tuned")
    with KINDS["process"](f"{sys.executable},{spacy_peer.__name__},{tmp_path / 'tuned'}") as extract:
        assert [found.entities for found in extract([d.text for d in gold])] == [d.entities for d in gold]


def test_a_stopped_job_resumes_and_a_finished_one_is_skipped(tmp_path, monkeypatch, capsys):
    source, turns = tmp_path / "in.jsonl", []
    spanlore.write([marked(SENTENCES[0])], source)

    def job(run):
        scores = run.scores("score", source, source)
        turns.append(source.unlink(missing_ok=True))  # so the command would fail if it ran again
        if len(turns) == 1:
            raise KeyboardInterrupt
        return scores

    monkeypatch.setitem(JOBS, "probe", {"arm": job})
    monkeypatch.chdir(ROOT)
    arguments = [str(tmp_path), "--work", str(tmp_path / "work"), "--results", str(tmp_path / "results")]
    with pytest.raises(KeyboardInterrupt):
        main([arguments[0], "probe", *arguments[1:]])
    for pattern in ("probe", "probe/*"):
        main([arguments[0], pattern, *arguments[1:]])
    (record,) = json.loads((tmp_path / "results/probe.json").read_text())
    assert (len(turns), record["result"]["entities"]["f1"]) == (2, 1)
    (command,) = record["commands"]
    assert command["command"] == "python -m spanlore score DATA/in.jsonl DATA/in.jsonl --json"
    assert command["peak_megabytes"] > 0
    main(arguments)
    assert "done  probe/arm, seed 0" in capsys.readouterr().out
    with pytest.raises(SystemExit, match="probe/arm failed"):  # since its input is gone
        main([arguments[0], "probe", "--again", *arguments[1:]])
