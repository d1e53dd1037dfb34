from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spanlore
from spanlore.apps.cli.reading import Reading, documents_in, with_reading
from spanlore.apps.cli.shared import (
    Kb,
    NoKb,
    Output,
    Overwrite,
    load_model,
    tell,
    tell_notices,
)
from spanlore.formats import check_output


@with_reading
def suggest(
    paths: Annotated[
        list[Path], Argument(metavar="[MODEL] INPUT...", help="Without a model, the inputs are drafts.")
    ],
    output: Annotated[Path, Output],
    count: Annotated[int, Option("--count", "-n", help="How many sentences to choose.")] = 50,
    kb: Kb = None,
    no_kb: NoKb = False,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Choose the sentences that are most worth labelling next.

    They come with the model's or the draft's annotations, for `serve --queue`.
    """
    check_output(output, overwrite)
    has_model = len(paths) > 1 and not paths[0].is_file()
    notices, inputs = spanlore.Notices(), paths[has_model:]
    texts = documents_in(inputs, notices, **reading)
    chosen = spanlore.suggest(load_model(paths[0], kb, no_kb) if has_model else None, texts, count)
    tell_notices(spanlore.write(chosen, output, overwrite=overwrite, notices=notices))
    tell(f"Saved {len(chosen)} sentences in {output}.")
