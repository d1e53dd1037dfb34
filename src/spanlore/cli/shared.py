"""Options and output that several commands have."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.console import Console

from spanlore.errors import Notices
from spanlore.report.terminal import printable, score_tables

if TYPE_CHECKING:
    from spanlore.scoring import Scores

Model = Annotated[Path, typer.Argument(metavar="MODEL", help="A folder that `train` wrote.")]
Gold = Annotated[Path, typer.Argument(metavar="GOLD", help="Labelled documents.")]
Format = Annotated[
    str | None,
    typer.Option("--format", help="The input's format, if it is not recognised: jsonl, conll, text."),
]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the output if it exists.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object, with scores from 0 to 1.")]
Report = Annotated[
    Path | None, typer.Option("--output", "-o", help="Also write an .html page of the errors.")
]


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def tell_notices(*groups: Notices) -> None:
    for notices in groups:
        for notice in notices:
            tell(str(notice))


def print_scores(scores: "Scores", reading: Notices, as_json: bool) -> None:
    tell_notices(reading, scores.notices)
    if as_json:
        print(json.dumps(scores))
    else:
        Console(highlight=False).print(*score_tables(scores), sep="\n")
