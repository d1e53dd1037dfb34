from pathlib import Path
from typing import Annotated

from typer import Argument

import spanlore
from spanlore.cli.shared import Format, Output, Overwrite, tell_notices


def convert(
    source: Annotated[Path, Argument(metavar="INPUT", help="A file or a folder.")],
    output: Annotated[Path, Output],
    format: Format = None,
    overwrite: Overwrite = False,
) -> None:
    """Write documents in the format that the output's suffix names."""
    notices = spanlore.Notices()
    lost = spanlore.write(spanlore.stream(source, format, notices=notices), output, overwrite=overwrite)
    tell_notices(notices, lost)
