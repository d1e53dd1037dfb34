from pathlib import Path
from typing import Annotated

from typer import Argument

import spanlore
from spanlore.apps.cli.shared import (
    AnnotatedLabels,
    Format,
    Offsets,
    Output,
    Overwrite,
    TextColumn,
    tell_notices,
)


def convert(
    source: Annotated[Path, Argument(metavar="INPUT", help="A file or a folder.")],
    output: Annotated[Path, Output],
    format: Format = None,
    text_column: TextColumn = None,
    offsets: Offsets = None,
    annotated: AnnotatedLabels = None,
    overwrite: Overwrite = False,
) -> None:
    """Write documents in the format that the output's suffix names."""
    notices = spanlore.Notices()
    documents = spanlore.stream(
        source, format, notices=notices, text_column=text_column, offsets=offsets, annotated=annotated
    )
    lost = spanlore.write(documents, output, overwrite=overwrite)
    tell_notices(notices, lost)
