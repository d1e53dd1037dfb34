from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spanlore
from spanlore.apps.cli.shared import (
    AnnotatedLabels,
    AsJson,
    Format,
    Gold,
    Offsets,
    Overwrite,
    Report,
    print_scores,
)


def score(
    gold: Gold,
    predicted: Annotated[Path, Argument(metavar="PREDICTED", help="The same documents, as predicted.")],
    symmetric: Annotated[list[str] | None, Option(help="A relation label without direction.")] = None,
    as_json: AsJson = False,
    output: Report = None,
    format: Format = None,
    offsets: Offsets = None,
    annotated: AnnotatedLabels = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a file of predictions against a file of gold."""
    notices = spanlore.Notices()
    expected = spanlore.stream(gold, format, notices=notices, offsets=offsets, annotated=annotated)
    found = spanlore.stream(predicted, format, notices=notices, offsets=offsets)
    scores = spanlore.score(expected, found, symmetric=symmetric or (), report=output, overwrite=overwrite)
    print_scores(scores, notices, as_json)
