"""The manual's commands run, its links lead somewhere, and its reference leaves nothing out.

Every `sh` and `python` block of the README, the tutorial and the how-to guides is run, unless the line
`<!-- not run: REASON -->` stands right above it.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import threading
from contextlib import ExitStack, chdir, contextmanager, suppress
from pathlib import Path
from queue import Queue
from unittest.mock import patch

import pandas
import pytest
import typer
import uvicorn
from reviewing import Reviewer
from support import QUICK, WORKSHOP, make_encoder

import spanlore
from spanlore.apps import server
from spanlore.apps.cli import app, main
from spanlore.methods.catalogue import KINDS

ROOT = WORKSHOP.parents[1]
DOCS = ROOT / "docs"
GUIDES = sorted(DOCS.glob("how-to/*.md"))
PAGES = [*ROOT.glob("*.md"), *DOCS.rglob("*.md"), *ROOT.glob("examples/*/README.md")]
BLOCK = re.compile(r"^(<!-- not run: .+? -->\n)?```(\w*)\n((?s:.*?))^```$", re.MULTILINE)
DEFAULT_ADDRESS = "127.0.0.1:8000"
DOWNLOADED = "train-00000-of-00001.parquet"


class Reader:
    """Follows pages in a clone, and trains a tiny encoder in place of the one that they name."""

    def __init__(self, folder, encoder):
        self.folder, self._encoder = folder, str(encoder)
        (folder / "examples").symlink_to(WORKSHOP.parent)
        write_stand_ins(folder)

    def follow(self, page, epochs=2):
        """A service runs until the next spanlore command, or the end of the page."""
        settings = {name: value for name, value in QUICK.items() if name != "precision"} | {"epochs": epochs}
        lines = (f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
        (self.folder / "tiny.toml").write_text("".join(lines))
        names, self._address = {}, None
        with chdir(self.folder), ExitStack() as self._service:
            for skipped, language, code in BLOCK.findall(page):
                if language == "python" and not skipped:
                    exec(code, names)
                elif language == "sh" and not skipped:
                    for line in filter(None, code.replace("\\\n", "").splitlines()):
                        self._type(line)

    def _type(self, line):
        program, *words = shlex.split(line, comments=True)
        if program != "spanlore":
            assert DEFAULT_ADDRESS not in line or self._address, f"no service is running for: {line}"
            line = line.replace(DEFAULT_ADDRESS, self._address or "").replace("curl ", "curl --fail ")
            subprocess.run(line, shell=True, check=True, env=os.environ | {"no_proxy": "*"})
            return
        self._service.close()
        self._address = None
        if words[0] == "serve":
            self._address = self._service.enter_context(serving(words))
            return
        if words[0] in ("train", "pretrain", "distill"):
            words += ["--config", "tiny.toml"]
        if "--encoder" in words or (words[0] in ("train", "pretrain") and "--from" not in words):
            words += ["--encoder", self._encoder]
        assert exit_code(words) == 0, line
        assert "-o" not in words or Path(words[words.index("-o") + 1]).exists(), line


def write_stand_ins(folder):
    """For what the recipe has its reader download or bring."""
    shutil.copy(WORKSHOP / "train.jsonl", folder / "train.jsonl")
    shutil.copy(WORKSHOP / "test.jsonl", folder / "dev.jsonl")
    spanlore.write(spanlore.read(WORKSHOP / "train.jsonl"), corpus := folder / "supervised/corpus.hf.parquet")
    corpus.rename(corpus.with_name(DOWNLOADED))
    articles = pandas.DataFrame(
        {"title": note.stem.title(), "text": note.read_text()}
        for note in sorted(WORKSHOP.glob("notes/*.txt"))
    )
    (folder / "20231101.simple").mkdir()
    articles.to_parquet(folder / "20231101.simple" / DOWNLOADED)
    articles.to_json(folder / "definitions.jsonl", orient="records", lines=True)


def exit_code(words):
    with pytest.raises(SystemExit) as stopped:
        main(words)
    return stopped.value.code


@contextmanager
def serving(words):
    """On a free port. Before it stops, a reviewer checks all that was queued."""
    started = Queue()

    class Watched(uvicorn.Server):
        async def startup(self, sockets):
            await super().startup(sockets)
            started.put((self, sockets[0].getsockname()[1]))

    def run():
        with suppress(SystemExit):
            main([*words, "--port", "0"])
        started.put(None)

    with patch("uvicorn.Server", Watched), patch.object(server, "run", wraps=server.run) as ran:
        (thread := threading.Thread(target=run, daemon=True)).start()
        running = started.get(timeout=300)
    assert running, f"spanlore {shlex.join(words)}"
    service, port = running
    try:
        yield f"127.0.0.1:{port}"
        if "--queue" in words:
            reviewer = Reviewer(ran.call_args.args[0])
            for number in range(len(spanlore.read(words[words.index("--queue") + 1]))):
                reviewer.check(number + 1)
    finally:
        service.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def tiny_encoder(tmp_path_factory):
    return make_encoder("bert", tmp_path_factory.mktemp("encoder"), lm_head=True)


@pytest.fixture(scope="module")
def reader(tmp_path_factory, tiny_encoder):
    """The guides use the tutorial's model. They share its folder too, so no two may write the same file."""
    reader = Reader(tmp_path_factory.mktemp("clone"), tiny_encoder)
    reader.follow((DOCS / "tutorial.md").read_text(), epochs=12)  # it must know something, to be taught
    return reader


def test_the_commands_of_the_readme_run(tmp_path, tiny_encoder):
    Reader(tmp_path, tiny_encoder).follow((ROOT / "README.md").read_text())
    assert pandas.read_csv(tmp_path / "found.csv").columns[1:6].to_list() == [
        "text",
        "label",
        "start",
        "end",
        "score",
    ]
    assert spanlore.load(tmp_path / "best-model").labels == ("company", "part", "person", "place")


@pytest.mark.parametrize("page", GUIDES, ids=lambda page: page.stem)
def test_the_commands_of_a_guide_run_after_the_tutorial(reader, page):
    assert any(kind == "sh" and not skipped for skipped, kind, _ in BLOCK.findall(page.read_text()))
    reader.follow(page.read_text())


@pytest.mark.parametrize(
    ("language", "code"),
    [
        ("sh", "spanlore check examples/workshop/train.jsonl --no-such-flag"),
        ("sh", "spanlore check examples/workshop/gone.jsonl"),
        ("sh", "spanlore serve gone"),
        ("sh", "cat gone.csv"),
        ("python", "import spanlore\nspanlore.read('examples/workshop/train.jsonl', no_such_keyword=1)"),
    ],
)
def test_a_wrong_block_fails_unless_it_is_marked(tmp_path, language, code):
    reader, block = Reader(tmp_path, None), f"```{language}\n{code}\n```\n"
    reader.follow(f"<!-- not run: needs a person -->\n{block}")
    with pytest.raises((AssertionError, TypeError, subprocess.CalledProcessError)):
        reader.follow(block)


def prose(page):
    return BLOCK.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them of headings."""
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_somewhere():
    broken = [
        f"{page.relative_to(ROOT)}: {os.path.relpath(target, ROOT)}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_source_names_only_pages_that_exist():
    sources = [*ROOT.glob("src/**/*.py"), *ROOT.glob("benchmarks/*.py"), *ROOT.glob("benchmarks/[js]*/*.py")]
    named = {name for source in sources for name in re.findall(r"docs/[\w/-]+\.md", source.read_text())}
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_index_has_every_page():
    index = DOCS / "README.md"
    assert set(DOCS.rglob("*.md")) - {index} - {target for target, _ in links(index)} == set()


def test_the_reference_has_every_command_option_setting_and_public_name():
    def missing(names, page):
        text = (DOCS / "reference" / page).read_text()
        return sorted(name for name in names if not re.search(rf"[`\[ ]{name}(?![\w-])", text))

    commands = dict(typer.main.get_command(app).commands)
    commands |= {f"kb {name}": command for name, command in commands.pop("kb").commands.items()}
    options = {own.opts[0] for command in commands.values() for own in command.params}
    assert missing({*commands, *(name for name in options if name[0] == "-")}, "commands.md") == []
    assert (
        missing({name for kind in KINDS.values() for name in kind.settings.model_fields}, "settings.md") == []
    )
    assert missing(spanlore.__all__, "python.md") == []
