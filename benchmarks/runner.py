"""One job with one seed: its commands, and the record of its result."""

import fcntl
import json
import os
import platform
import re
import shlex
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryFile

from spanlore.core.output import replacing

_LAUNCHER = shlex.split(
    "torch.distributed.run --local-addr 127.0.0.1 --rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0"
)


@dataclass
class Run:
    """A finished job is skipped, and so is each finished command of a stopped one. Runners may share jobs."""

    name: str
    seed: int
    data: Path
    work_root: Path
    results: Path
    threads: int
    commands: list = field(default_factory=list)

    @property
    def work(self):
        return self.work_root / self.name / f"seed-{self.seed}"

    @property
    def record(self):
        return self.results / self.name / f"seed-{self.seed}.json"

    @property
    def is_done(self):
        return self.record.exists()

    def result(self, job):
        """For a job that builds on this one."""
        self.perform(job, wait=True)
        return json.loads(self.record.read_text())["result"]

    def perform(self, job, wait=False):
        with _lock(self.work / "lock", wait) as free:
            if not free or self.is_done:
                return
            commit = _commit()
            result = job(self)
            record = {"job": self.name, "seed": self.seed, "date": date.today().isoformat(), "commit": commit}
            _save(self.record, record | {"result": result, "commands": self.commands})
            print(f"finished {self.name}, seed {self.seed}", flush=True)

    def train(self, data, *options, verb="train", shared=None, processes=1):
        """Train a model and return its folder. Jobs that name the same `shared` model train it once."""
        folder = self.work_root / "models" / shared / f"seed-{self.seed}" if shared else self.work
        with _lock(folder / "model.lock", wait=True):
            seed = () if verb == "export" else ("--seed", self.seed)
            first = () if str(data).startswith("--") else (data,)
            options = options if first else (data, *options)
            arguments = (verb, *first, "-o", folder / "model", *seed, "--overwrite", *options)
            launcher = (*_LAUNCHER, "--nproc-per-node", processes, "-m") if processes > 1 else ()
            self.python(*launcher, "spanlore", *arguments, memo=folder)
        return folder / "model"

    def alone(self, name):
        """Keeps other runners out while a shared input is made."""
        return _lock(self.work_root / "locks" / name, wait=True)

    def config(self, **settings):
        """Options that pass `settings`. The file's name spells them out, so the recorded command does too."""
        spelled = ",".join(f"{name}={value}" for name, value in settings.items()).replace("/", "_")
        path = self.work_root / "settings" / f"{spelled}.toml"
        with replacing(path) as draft:
            draft.write_text("".join(f"{name} = {json.dumps(value)}\n" for name, value in settings.items()))
        return "--config", path

    def scores(self, *arguments):
        return json.loads(self.spanlore(*arguments, "--json")["stdout"])

    def spanlore(self, *arguments, memo=None):
        return self.python("spanlore", *arguments, memo=memo)

    def python(self, module, *arguments, memo=None):
        """Run a module in its own process. Returns its `stdout`, `seconds` and `peak_megabytes`."""
        command = [module, *map(str, arguments)]
        shown = shlex.join(["python", "-m", *command])
        shown = shown.replace(str(self.work_root), "WORK").replace(str(self.data), "DATA")
        log = (memo or self.work) / "commands.json"
        finished = json.loads(log.read_text()) if log.exists() else {}
        if shown not in finished:
            print(shown, flush=True)
            finished[shown] = self._measure(command)
            _save(log, finished)
        self.commands.append({"command": shown} | {k: v for k, v in finished[shown].items() if k != "stdout"})
        return finished[shown]

    def _measure(self, command):
        began = time.monotonic()
        cache = self.work_root if self.name.startswith("terms/") else self.work  # these are not timed
        environment = os.environ | {"OMP_NUM_THREADS": str(self.threads), "SPANLORE_CACHE": str(cache)}
        with TemporaryFile("w+") as output:
            with subprocess.Popen(
                [sys.executable, "-m", *command],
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


def cost(measured):
    return {name: measured[name] for name in ("seconds", "peak_megabytes")}


def _dev_curve(messages):
    """Passes a command's messages on, and keeps its dev checks, which show whether it trained for long enough."""
    curve = {}
    for line in messages:
        print(line, end="", file=sys.stderr, flush=True)
        if check := re.match(r"Dev F1 at step (\d+): ([\d.]+)", line):
            curve[check[1]] = float(check[2])
    return curve


def _commit():
    """Of the code that runs, with a + if it has changes that are not committed."""

    def git(*arguments):
        return subprocess.check_output(["git", *arguments], cwd=Path(__file__).parents[1], text=True).strip()

    changed = git("status", "--porcelain", "--", "src", "benchmarks", ":!benchmarks/results")
    return git("rev-parse", "--short", "HEAD") + "+" * bool(changed)


@cache
def _hardware():
    # In a child, since the runner's own memory would count towards the peak of every later child.
    script = (
        "import torch; from spanlore.backends.torch.hardware import best_device, has_bfloat16; d = best_device();"
        "print(torch.cuda.get_device_name() if d.type == 'cuda' else torch.cpu.get_capabilities()['cpu_name'],"
        "'with' if has_bfloat16(d) else 'without', 'bfloat16')"
    )
    device = subprocess.check_output([sys.executable, "-c", script], text=True).strip()
    return f"{device}; {platform.system()}; torch {version('torch')}"


@contextmanager
def _lock(path, wait):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            yield False
        else:
            yield True


def _save(path, value):
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, indent=1) + "\n")
