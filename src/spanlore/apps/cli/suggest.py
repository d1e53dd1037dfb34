from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Option

import spanlore
from spanlore.apps.cli.shared import (
    Format,
    Inputs,
    Kb,
    Model,
    NoKb,
    Output,
    Overwrite,
    TextColumn,
    load_model,
    tell,
    tell_notices,
)
from spanlore.formats import check_output


def suggest(
    model: Model,
    inputs: Annotated[list[Path], Inputs],
    output: Annotated[Path, Output],
    count: Annotated[int, Option("--count", "-n", help="How many sentences to choose.")] = 50,
    kb: Kb = None,
    no_kb: NoKb = False,
    format: Format = None,
    text_column: TextColumn = None,
    overwrite: Overwrite = False,
) -> None:
    """Choose the sentences that are most worth labelling next, with the model's annotations."""
    check_output(output, overwrite)
    notices = spanlore.Notices()
    texts = chain(
        *(spanlore.stream(path, format, notices=notices, text_column=text_column) for path in inputs)
    )
    chosen = spanlore.suggest(load_model(model, kb, no_kb), texts, count)
    tell_notices(notices, spanlore.write(chosen, output, overwrite=overwrite))
    tell(f"Saved {len(chosen)} sentences in {output}.")
