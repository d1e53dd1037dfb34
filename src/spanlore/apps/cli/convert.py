from pathlib import Path
from typing import Annotated

from typer import Argument

import spanlore
from spanlore.apps.cli.reading import Reading, with_reading
from spanlore.apps.cli.shared import (
    AnnotatedLabels,
    Output,
    Overwrite,
    tell_notices,
)


@with_reading
def convert(
    source: Annotated[Path, Argument(metavar="INPUT", help="A file or a folder.")],
    output: Annotated[Path, Output],
    annotated: AnnotatedLabels = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Write documents in the format that the output's suffix names."""
    notices = spanlore.Notices()
    documents = spanlore.stream(source, notices=notices, annotated=annotated, **reading)
    tell_notices(spanlore.write(documents, output, overwrite=overwrite, notices=notices))
