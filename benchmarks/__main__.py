"""Run benchmarks: `python -m benchmarks DATA [PATTERN...]`. docs/benchmarks.md explains them."""

import argparse
import os
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.jobs import JOBS
from benchmarks.runner import Run


def main(arguments=None):
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder")
    parser.add_argument(
        "patterns", nargs="*", help="jobs or arms, such as 'few-shot/atis/*'; none lists them"
    )
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--results", type=Path, default=Path(__file__).parent / "results")
    parser.add_argument("--work", type=Path, default=Path(__file__).parent / "work")
    parser.add_argument(
        "--peers", type=lambda path: Path(path).resolve(), help="holds the peers' environments"
    )
    parser.add_argument("--again", action="store_true", help="measure anew, with the same models")
    options = parser.parse_args(arguments)
    if not options.data.is_dir():
        parser.error(f"{options.data} is not a folder")

    folders = [folder.resolve() for folder in (options.data, options.work, options.results)]
    runs = [
        Run(job, arm, seed, *folders, options.threads, options.peers)
        for job, arms in JOBS.items()
        for arm in arms
        for seed in options.seeds
    ]
    if not options.patterns:
        for run in runs:
            print(f"{'done' if run.record else 'open'}  {run.name}, seed {run.seed}")
    chosen = []
    for pattern in options.patterns:
        matching = [run for run in runs if fnmatch(run.job, pattern) or fnmatch(run.name, pattern)]
        if not matching:
            parser.error(f"no job matches {pattern!r}")
        chosen += matching
    for run in chosen if options.again else ():
        run.forget()
    for run in chosen:
        run.perform(JOBS[run.job][run.arm])


if __name__ == "__main__":
    main()
