import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from support import QUICK, SMALL

import spanlore
from spanlore.apps.cli import app


@pytest.fixture(autouse=True)
def workplace(tmp_path, monkeypatch, model_folder, encoder):
    monkeypatch.chdir(tmp_path)
    spanlore.write(SMALL, "gold.conll")
    (tmp_path / "model").symlink_to(model_folder)
    (tmp_path / "encoder").symlink_to(encoder)


def test_the_main_job(cli, file):
    file("quick.toml", "".join(f"{name} = {json.dumps(value)}\n" for name, value in QUICK.items()))
    options = ["--dev", "gold.conll", "--encoder", "encoder", "--config", "quick.toml", "--seed", 1]
    trained = cli("train", "gold.conll", "-o", "new", *options)
    assert (trained.code, trained.out) == (0, "")
    assert all(part in trained.err for part in ("left", "Dev F1", "labels: LOC, PER"))
    evaluated = cli("evaluate", "new", "gold.conll", "--json", "-o", "errors.html")
    assert json.loads(evaluated.out)["entities"]["f1"] == 1
    assert "a sentence of the training examples" in evaluated.err
    for output in ("out.jsonl", "out.conll"):
        assert cli("extract", "new", "gold.conll", "-o", output).code == 0
        scored = json.loads(cli("score", "gold.conll", output, "--json").out)
        assert scored["entities"].items() <= json.loads(evaluated.out)["entities"].items()
    assert "0 missed" in cli("score", "gold.conll", "out.jsonl").out


def test_training_on_several_files_equals_training_on_one(cli):
    spanlore.write(SMALL[:1], "first.conll")
    spanlore.write(SMALL[1:], "rest.conll")
    options = ["--encoder", "encoder", "--epochs", 1]
    assert cli("train", "gold.conll", "-o", "one", *options).code == 0
    assert cli("train", "first.conll", "rest.conll", "-o", "two", *options).code == 0
    assert Path("two/heads.safetensors").read_bytes() == Path("one/heads.safetensors").read_bytes()


def test_looking_up_from_the_command_line(cli, file, monkeypatch):
    file("notes/a.md", "Ostby is a <b>village</b>.")
    settings = QUICK | {"unsure_below": 2, "epochs": 12}
    file("unsure.toml", "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items()))
    assert "1 added" in cli("kb", "add", "a.kb", "notes").err
    assert "1 files, 1 passages" in cli("kb", "info", "a.kb").out
    assert "indexed: 1" in cli("kb", "index", "a.kb", "--encoder", "encoder").err
    for options in ([], ["--encoder", "encoder"], ["--encoder", "encoder", "--dense"]):
        assert (
            json.loads(cli("kb", "search", "a.kb", "ostby", "--json", *options).out)["source"] == "notes/a.md"
        )
    for command in (
        "pretrain gold.conll -o base --method tagger --encoder encoder --epochs 1",
        "train gold.conll -o new --from base --kb a.kb --config unsure.toml",
    ):
        assert cli(*command.split()).code == 0

    extract = ("extract", "new", "--text", "Ben moved to Ostby.")
    evidence = [{"source": "notes/a.md", "text": "Ostby is a <b>village</b>."}]
    assert json.loads(cli(*extract).out)["entities"][1]["evidence"] == evidence
    assert "evidence" not in cli(*extract, "--no-kb").out
    cli(*extract, "-o", "a.html")
    assert "Ostby is a &lt;b&gt;village" in Path("a.html").read_text()
    Path("a.kb").rename("b.kb")
    assert "is gone, so nothing is looked up" in cli(*extract).err
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert "looked up in notes/a.md: Ostby is a" in cli(*extract, "--kb", "b.kb").out
    assert "1 removed" in cli("kb", "remove", "b.kb", "notes").err


def test_extract_prints_a_line_for_each_input_when_piped(cli, file):
    file("a.jsonl", '{"id": 1, "text": ""}\n{"text": "Ben moved to Lulea.", "page": 4}\n')
    outcome = cli("extract", "model", "a.jsonl", file("blank.txt", ""), "--text", "")
    records = [json.loads(line) for line in outcome.out.splitlines()]
    assert [[entity["text"] for entity in record["entities"]] for record in records] == [
        [],
        [],
        ["Ben", "Lulea"],
        [],
    ]
    assert (records[1]["id"], records[2]["page"]) == (1, 4)


def test_extract_highlights_on_a_terminal(cli, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("TERM", "dumb")
    assert "[Ben PER] moved to [Lulea LOC]." in cli("extract", "model", "--text", "Ben moved to Lulea.").out


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train absent.conll -o new", "absent.conll: no such file"),
        ("train empty.txt -o new", "empty.txt: found no labelled entities"),
        ("train gold.conll -o model", "model: already exists"),
        ("train gold.conll -o gold.conll/new", "cannot be written"),
        ("train gold.conll -o new --epochs 0", "epochs is 0"),
        (
            "train gold.conll -o new --config typo.toml",
            "typo.toml: unknown setting 'epoch'. Did you mean epochs?",
        ),
        ("train gold.conll -o new --config gold.conll", "not valid TOML"),
        ("train gold.conll -o new --encoder .", "cannot load the encoder '.'"),
        ("train gold.conll -o new --method other", "unknown method"),
        ("train gold.conll -o new --method span --preset realm-ner", "is for the tagger method"),
        ("train gold.conll -o new --from model --encoder encoder", "Leave --encoder out"),
        ("train gold.conll -o new --kb absent.kb", "no such knowledge base"),
        ("extract model --text a --kb a.kb --no-kb", "contradict"),
        ("kb info gold.conll", "not a knowledge base"),
        ("kb add gold.conll empty.txt", "not a knowledge base"),
        ("kb add new.kb absent", "no such file"),
        ("kb remove new.kb absent", "no such knowledge base"),
        ("extract model", "nothing to read"),
        ("extract absent --text a", "no such model folder"),
        ("extract model gold.conll absent.txt", "absent.txt: no such file"),
        ("convert bad.jsonl -o new.jsonl", "bad.jsonl, line 2"),
        ("extract model gold.conll -o gold.conll", "already exists"),
        ("evaluate model empty.txt", "nothing to score"),
        ("evaluate model gold.conll -o new.json", ".html"),
        ("convert gold.conll -o new.xyz", "the suffix names no format"),
        ("convert gold.conll -o new.jsonl --format xyz", "unknown format"),
    ],
)
def test_a_mistake_gives_one_message_and_leaves_nothing(cli, file, tmp_path, command, message):
    file("empty.txt", "")
    file("typo.toml", "epoch = 3")
    file("bad.jsonl", '{"text": "a"}\n{')
    before = set(tmp_path.iterdir())
    outcome = cli(*command.split())
    assert (outcome.code, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert message in outcome.err
    assert set(tmp_path.iterdir()) == before


def test_no_network_gives_one_message(tmp_path):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache")}
    command = [sys.executable, "-m", "spanlore", "train", "gold.conll", "-o", "new"]
    outcome = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (outcome.returncode, outcome.stderr.count("\n")) == (2, 1)
    assert "without a network, pass a folder" in outcome.stderr


def test_help_leads_with_what_most_users_need_and_leaves_nothing_out(cli):
    main, more = cli("train", "--help").out.split("More options")
    assert len(re.findall(r"^  -", main, re.MULTILINE)) == 12
    assert ("--dev" in main, "--offsets" in more) == (True, True)
    commands = re.findall(r"^  ([a-z-]+)  ", cli("--help").out.partition("Find names")[2], re.MULTILINE)
    assert commands[:3] == ["train", "extract", "evaluate"]
    assert sorted(commands) == sorted(typer.main.get_command(app).commands)


@pytest.mark.parametrize(
    "command",
    ["--help", "convert gold.conll -o a.html", "score gold.conll gold.conll", "kb add a.kb gold.conll"],
)
def test_commands_without_a_model_do_not_import_torch(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "spanlore", *command.split()]
    imports = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    assert "typer" in imports
    assert " torch" not in imports
