"""The command line. Each command wraps a Python function."""

import ctypes
import io
import os
import platform
import sys
from typing import Annotated

import typer

from spanlore.apps.cli import (
    check,
    convert,
    distill,
    draft,
    evaluate,
    export,
    extract,
    facts,
    kb,
    link,
    redact,
    serve,
    suggest,
    teach,
    train,
    vote,
    weak_corpus,
)
from spanlore.apps.cli.help import Commands, Training
from spanlore.apps.cli.shared import tell
from spanlore.core.errors import SpanloreError

app = typer.Typer(
    cls=Commands,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for name, summary in {
    "train": "Train a model on labelled documents. If it is stopped, the same command resumes.",
    "pretrain": "Train a base on large corpora, for other models to start --from.",
}.items():
    app.command(name, cls=Training, help=summary)(train.train)
for command in (
    extract.extract,
    draft.draft,
    redact.redact,
    link.link,
    facts.facts,
    evaluate.evaluate,
    evaluate.score,
    convert.convert,
    check.check,
    teach.teach,
    suggest.suggest,
    export.export,
    distill.distill,
    serve.serve,
    vote.vote,
    weak_corpus.weak_corpus,
):
    app.command()(command)
app.add_typer(kb.app, name="kb")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"spanlore {version('spanlore')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Train an information extractor from a hundred labelled sentences, and run it on your text."""


def _keep_freed_memory() -> None:
    """glibc returns every large tensor to the system, and faulting it back in costs a tenth of a step."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(trim_threshold, 1 << 30)
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)


def main(arguments: list[str] | None = None) -> None:
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")  # its retries would bury our one message
    if not sys.stderr.isatty():
        os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    _keep_freed_memory()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal need not know every character
    try:
        app(extract.with_ray_address(sys.argv[1:] if arguments is None else arguments), prog_name="spanlore")
    except (SpanloreError, OSError) as error:
        tell(f"Error: {error}")
        sys.exit(2)
