from pathlib import Path
from typing import Annotated

from typer import Option

import spanlore
from spanlore.apps.cli.shared import (
    Kb,
    Model,
    ModelOutput,
    Overwrite,
    load_model,
    tell,
    tell_f1s,
    tell_notices,
)


def export(
    model: Model,
    output: ModelOutput,
    int8: Annotated[
        bool,
        Option("--int8", help="Quantise a model that is not in int8 yet, and print what int8 costs in F1."),
    ] = False,
    dev: Annotated[
        Path | None, Option(help="Labelled documents to check on [the training examples].")
    ] = None,
    kb: Kb = None,
    max_loss: Annotated[float, Option(help="Write nothing if F1 falls by more, from 0 to 1.")] = 0.01,
    trainable: Annotated[
        bool, Option("--trainable", help="Keep its full weights, for others to train --from.")
    ] = False,
    examples: Annotated[
        bool | None,
        Option("--examples/--no-examples", help="Include your training examples [no].", show_default=False),
    ] = None,
    overwrite: Overwrite = False,
) -> None:
    """Write a model to hand on, without its training text.

    An export can only extract, unless you pass --trainable.
    """
    exported = spanlore.export(
        load_model(model, kb),
        output,
        int8=int8,
        dev=dev,
        max_loss=max_loss,
        examples=examples,
        trainable=trainable,
        overwrite=overwrite,
    )
    tell_notices(exported.notices)
    if check := exported.measurements.get("export"):
        title = f"On {check['documents']} {'dev' if dev else 'training'} documents"
        tell_f1s(title, check["before"], check["after"])
    tell(f"Saved {output}.")
