from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spanlore
from spanlore.apps.cli.reading import Reading, with_reading
from spanlore.apps.cli.shared import (
    AnnotatedLabels,
    AsJson,
    Gold,
    Overwrite,
    Report,
    print_scores,
)


@with_reading
def score(
    gold: Gold,
    predicted: Annotated[Path, Argument(metavar="PREDICTED", help="The same documents, as predicted.")],
    symmetric: Annotated[list[str] | None, Option(help="A relation label without direction.")] = None,
    as_json: AsJson = False,
    output: Report = None,
    annotated: AnnotatedLabels = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Score a file of predictions against a file of gold."""
    expected = spanlore.stream(gold, annotated=annotated, **reading)
    found = spanlore.stream(predicted, **reading)
    scores = spanlore.score(expected, found, symmetric=symmetric or (), report=output, overwrite=overwrite)
    print_scores(scores, as_json)
