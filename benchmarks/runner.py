"""One arm of a job with one seed: its commands, and the record of its result."""

import hashlib
import json
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, partial
from itertools import product
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock, Timeout

import spanlore


def arms(measure, *axes):
    """A job: `measure(run, *values)` for each choice of one value from each axis, by the arm's name."""
    return {"/".join(map(str, values)): partial(_call, measure, values) for values in product(*axes)}


def _call(measure, values, run):
    return measure(run, *values)


@dataclass
class Run:
    """A recorded arm is skipped, and so is each finished command of a stopped one. Runners may share folders."""

    job: str
    arm: str
    seed: int
    data: Path
    work_root: Path
    results: Path
    threads: int
    peers: Path | None = None
    commands: list = field(default_factory=list)

    @property
    def name(self):
        return f"{self.job}/{self.arm}".removesuffix("/")

    @property
    def work(self):
        return self.work_root / "jobs" / self.name / f"seed-{self.seed}"

    @property
    def record(self):
        """`None` until the arm has been run."""
        records = _load(self.results / f"{self.job}.json", [])
        return next((r for r in records if (r["arm"], r["seed"]) == (self.arm, self.seed)), None)

    def forget(self):
        """Its record and its own commands, so that it is measured again. The models that jobs share stay."""
        shutil.rmtree(self.work, ignore_errors=True)
        with FileLock(self.work_root / "results.lock"):
            if record := self.record:
                path = self.results / f"{self.job}.json"
                _save(path, [other for other in _load(path, []) if other != record])

    def perform(self, measure, wait=False):
        """Without `wait`, an arm that another runner is busy with is left to it."""
        with suppress(Timeout), FileLock(self.work / "lock", blocking=wait):
            if self.record:
                return
            record = {"arm": self.arm, "seed": self.seed, "date": str(date.today()), "commit": _commit()}
            record |= {"result": measure(self), "commands": self.commands}
            with FileLock(self.work_root / "results.lock"):
                path = self.results / f"{self.job}.json"
                _save(path, [*_load(path, []), record])
            print(f"finished {self.name}, seed {self.seed}", flush=True)

    def result_of(self, job, arm):
        """Of another arm of this job, which is run if need be."""
        other = replace(self, arm=arm, commands=[])
        other.perform(job[arm], wait=True)
        return other.record["result"]

    def size(self, count):
        """How much input a job makes up. The tests make less."""
        return count

    def file(self, name, documents):
        """An input of this arm alone."""
        spanlore.write(documents, path := self.work / f"{name}.jsonl", overwrite=True)
        return path

    def shared_file(self, name, write):
        """An input that is the same for every job and seed, made once by `write(path)`."""
        path = self.work_root / "inputs" / name
        with FileLock(f"{path}.lock"):
            if not path.exists():
                write(draft := path.with_name(f"unfinished-{path.name}"))
                draft.replace(path)
        return path

    def config(self, **settings):
        """Options that pass `settings`. The file's name spells them out, so the recorded command does too."""
        spelled = ",".join(f"{name}={value}" for name, value in settings.items()).replace("/", "_")
        text = "".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items())
        return "--config", self.shared_file(f"{spelled}.toml", lambda path: path.write_text(text))

    def model(self, verb, *arguments, seed=None):
        """The folder that `train`, `pretrain`, `distill` or `export` writes. Equal commands share one."""
        if verb != "export":
            arguments += ("--seed", self.seed if seed is None else seed)
        folder = self._folder_for(verb, *arguments)
        self.python("spanlore", verb, *arguments, "-o", folder / "model", "--overwrite", folder=folder)
        return folder / "model"

    def train(self, *arguments):
        return self.model("train", *arguments)

    def knowledge_base(self, *arguments):
        """The file that `kb add` writes. Equal commands share one."""
        folder = self._folder_for("kb", *arguments)
        self.python("spanlore", "kb", "add", folder / "knowledge.kb", *arguments, folder=folder)
        return folder / "knowledge.kb"

    def output(self, name, *arguments):
        """The JSONL file that a command such as `extract` writes."""
        self.spanlore(*arguments, "-o", path := self.work / f"{name}.jsonl", "--overwrite")
        return path

    def scores(self, *arguments):
        """What `evaluate` or `score` gives for each layer, without the tables by label and the curves."""
        scores = json.loads(self.spanlore(*arguments, "--json")["stdout"])
        kept = ("precision", "recall", "f1", "accuracy", "calibration_error", "errors")
        return {layer: {name: row[name] for name in kept if name in row} for layer, row in scores.items()}

    def f1(self, model, gold, *options):
        return self.scores("evaluate", model, gold, *options)["entities"]["f1"]

    def spanlore(self, *arguments):
        return self.python("spanlore", *arguments)

    def python(self, module, *arguments, folder=None, python=None):
        """Run a module, unless the log in `folder` has its outcome: its `stdout`, time and memory.

        `python` is that of another environment.
        """
        command, folder = [module, *map(str, arguments)], folder or self.work
        shown = self._shown([python or "python", "-m", *command])
        with FileLock(folder / "commands.lock"):
            finished = _load(folder / "commands.json", {})
            if shown not in finished:
                print(shown, flush=True)
                finished[shown] = self.execute(command, python)
                _save(folder / "commands.json", finished)
        self.commands.append({"command": shown} | {k: v for k, v in finished[shown].items() if k != "stdout"})
        return finished[shown]

    def execute(self, command, python=None):
        """In a process of its own, with a cache that no other arm has warmed."""
        environment = os.environ | {"OMP_NUM_THREADS": str(self.threads), "SPANLORE_CACHE": str(self.work)}
        began = time.monotonic()
        with TemporaryFile("w+") as output:
            with subprocess.Popen(
                [python or sys.executable, "-m", *command],
                stdout=output,
                stderr=subprocess.PIPE,
                env=environment,
                text=True,
            ) as child:
                curve = _dev_curve(child.stderr)
                _, status, usage = os.wait4(child.pid, 0)
            output.seek(0)
            stdout = output.read()
        if status:
            sys.exit(f"{self.name} failed: {shlex.join(command)}")
        return {
            "stdout": stdout,
            "seconds": round(time.monotonic() - began, 2),
            "cpu_seconds": round(usage.ru_utime + usage.ru_stime, 2),
            "peak_megabytes": usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10),
            "hardware": f"{_hardware()}; {self.threads} of {os.cpu_count()} cores",
        } | ({"dev f1 by step": curve} if curve else {})

    def _shown(self, command):
        text = shlex.join(map(str, command))
        places = {"WORK": self.work_root, "DATA": self.data} | ({"PEERS": self.peers} if self.peers else {})
        for name, folder in sorted(places.items(), key=lambda place: -len(str(place[1]))):
            text = text.replace(str(folder), name)
        return text

    def _folder_for(self, *command):
        digest = hashlib.sha256(self._shown(command).encode()).hexdigest()[:10]
        return self.work_root / "shared" / f"{command[0]}-{digest}"


def cost(outcome):
    return {name: outcome[name] for name in ("seconds", "peak_megabytes")}


def _dev_curve(messages):
    """Passes a command's messages on, and keeps its dev checks, which show whether it trained for long enough."""
    curve = {}
    for line in messages:
        print(line, end="", file=sys.stderr, flush=True)
        if check := re.match(r"Dev F1 at step (\d+): ([\d.]+)", line):
            curve[check[1]] = float(check[2])
    return curve


def _commit():
    """Of the code that runs, with a + if it has changes that are not committed. Empty outside a clone."""

    def git(*arguments):
        root = Path(__file__).parents[1]
        return subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True).stdout.strip()

    changed = git("status", "--porcelain", "--", "src", "benchmarks", ":!benchmarks/results")
    return git("rev-parse", "--short", "HEAD") + "+" * bool(changed)


@cache
def _hardware():
    # In a child, since the runner's own memory would count towards the peak of every later child.
    script = [sys.executable, "-m", "benchmarks.scripts.hardware"]
    return f"{subprocess.check_output(script, text=True).strip()}; {platform.system()}"


def _load(path, default):
    return json.loads(path.read_text()) if path.exists() else default


def _save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".unfinished")
    draft.write_text(json.dumps(value, indent=1) + "\n")
    draft.replace(path)
