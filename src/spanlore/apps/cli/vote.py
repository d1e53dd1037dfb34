from pathlib import Path
from typing import Annotated

from typer import Argument

import spanlore
from spanlore.apps.cli.shared import Output, Overwrite, tell_notices


def vote(
    predictions: Annotated[list[Path], Argument(metavar="PREDICTED...", help="What each model extracted.")],
    output: Annotated[Path, Output],
    overwrite: Overwrite = False,
) -> None:
    """Keep the entities and records that more than half of several models found."""
    notices = spanlore.Notices()
    winners = spanlore.vote(*(spanlore.stream(path, notices=notices) for path in predictions))
    tell_notices(spanlore.write(winners, output, overwrite=overwrite, notices=notices))
