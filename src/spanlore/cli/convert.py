from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spanlore
from spanlore.cli.shared import Format, Overwrite, tell_notices


def convert(
    source: Annotated[Path, Argument(metavar="INPUT", help="A file or a folder.")],
    output: Annotated[Path, Option("--output", "-o", help="A .jsonl, .conll or .html file.")],
    format: Format = None,
    overwrite: Overwrite = False,
) -> None:
    """Write documents in the format that the output's suffix names."""
    notices = spanlore.Notices()
    lost = spanlore.write(spanlore.stream(source, format, notices=notices), output, overwrite=overwrite)
    tell_notices(notices, lost)
