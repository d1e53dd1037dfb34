"""Options and output that several commands have."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.console import Console

import spanlore
from spanlore.errors import Notices, SpanloreError
from spanlore.formats import WRITERS
from spanlore.formats.records import json_line
from spanlore.report.terminal import printable, score_tables

if TYPE_CHECKING:
    from spanlore.scoring import Scores

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A folder that `train` wrote.")]
Gold = Annotated[Path, typer.Argument(metavar="GOLD", help="Labelled documents.")]
Format = Annotated[
    str | None,
    typer.Option("--format", help="The input's format, if it is not recognised."),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
Output = typer.Option("--output", "-o", help=f"A file whose name ends in {', '.join(WRITERS)}.")
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, with scores from 0 to 1.")]
Report = Annotated[
    Path | None, typer.Option("--output", "-o", help="Also write an .html page of the errors.")
]
Kb = Annotated[Path | None, typer.Option("--kb", help="A knowledge base, in place of the one from training.")]
Labels = Annotated[Path | None, typer.Option("--labels", help="A TOML or JSON file of label words.")]
NoKb = Annotated[bool, typer.Option("--no-kb", help="Look nothing up.")]


def load_model(model: Path, kb: Path | None, no_kb: bool, labels: Path | None) -> "spanlore.Extractor":
    if kb and no_kb:
        raise SpanloreError("--kb and --no-kb contradict each other. Pass one of them.")
    extractor = spanlore.load(model, kb=False if no_kb else kb, labels=labels)
    tell_notices(extractor.notices)
    return extractor


def print_record(record: Any) -> None:
    """One line of JSON, in UTF-8 whatever the locale."""
    sys.stdout.buffer.write(json_line(record).encode())
    sys.stdout.buffer.flush()


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def tell_notices(*groups: Notices) -> None:
    for notices in groups:
        for notice in notices:
            tell(str(notice))


def print_scores(scores: "Scores", reading: Notices, as_json: bool) -> None:
    tell_notices(reading, scores.notices)
    if as_json:
        print_record(scores)
    else:
        Console(highlight=False).print(*score_tables(scores), sep="\n")
