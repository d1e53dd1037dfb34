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
    int8: Annotated[bool, Option("--int8", help="Quantise the encoder: smaller and faster.")] = False,
    dev: Annotated[
        Path | None, Option(help="Labelled documents to check on [the training examples].")
    ] = None,
    kb: Kb = None,
    max_loss: Annotated[float, Option(help="Refuse if F1 falls by more than this, from 0 to 1.")] = 0.01,
    no_examples: Annotated[bool, Option("--no-examples", help="Leave your training examples out.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Write a model that runs on onnxruntime, without torch."""
    exported = spanlore.export(
        load_model(model, kb, False),
        output,
        int8=int8,
        dev=dev,
        max_loss=max_loss,
        examples=not no_examples,
        overwrite=overwrite,
    )
    tell_notices(exported.notices)
    if check := exported.measurements.get("export"):
        tell_f1s(
            f"On {check['documents']} {'dev' if dev else 'training'} documents",
            check["before"],
            check["after"],
        )
    tell(f"Saved {output}.")
