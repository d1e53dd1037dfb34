from pathlib import Path
from typing import Annotated

from typer import Argument

import spanlore
from spanlore.cli.shared import AsJson, Format, Gold, Overwrite, Report, print_scores


def score(
    gold: Gold,
    predicted: Annotated[Path, Argument(metavar="PREDICTED", help="The same documents, as predicted.")],
    as_json: AsJson = False,
    output: Report = None,
    format: Format = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a file of predictions against a file of gold."""
    notices = spanlore.Notices()
    expected, found = (spanlore.stream(path, format, notices=notices) for path in (gold, predicted))
    print_scores(spanlore.score(expected, found, report=output, overwrite=overwrite), notices, as_json)
