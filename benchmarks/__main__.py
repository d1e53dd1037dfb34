"""Run benchmarks: `python -m benchmarks DATA [PATTERN...]`. docs/benchmarks.md explains them."""

import argparse
import os
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.runner import Run
from benchmarks.suites import (
    drafts,
    entities,
    few_shot,
    lookup,
    reading,
    recipe,
    samplers,
    scierc,
    self_adaptive,
    speed,
    students,
    terms,
    throughput,
    vote,
    waiting,
)

JOBS = entities.JOBS | lookup.JOBS | scierc.JOBS | few_shot.JOBS | recipe.JOBS | speed.JOBS | throughput.JOBS
JOBS |= terms.JOBS | reading.JOBS | drafts.JOBS | waiting.JOBS | students.JOBS
JOBS |= samplers.JOBS | self_adaptive.JOBS | vote.JOBS


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument("patterns", nargs="*", help="jobs to run, such as 'crossner/*'; none lists them")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--results", type=Path, default=Path(__file__).parent / "results")
    parser.add_argument("--work", type=Path, default=Path(__file__).parent / "work")
    options = parser.parse_args()
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")

    def runs(name):
        return [
            Run(name, seed, options.data, options.work, options.results, options.threads)
            for seed in options.seeds
        ]

    if not options.patterns:
        for name in JOBS:
            print(f"{'done' if all(run.is_done for run in runs(name)) else 'open'}  {name}")
    for pattern in options.patterns:
        names = [name for name in JOBS if fnmatch(name, pattern)]
        if not names:
            parser.error(f"no job matches {pattern!r}")
        for name in names:
            for run in runs(name):
                run.perform(JOBS[name])


main()
