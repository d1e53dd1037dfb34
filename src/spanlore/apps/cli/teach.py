from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spanlore
from spanlore.apps.cli.reading import Reading, with_reading
from spanlore.apps.cli.shared import (
    AnnotatedLabels,
    Labels,
    ModelOutput,
    Overwrite,
    load_model,
    tell_f1s,
    tell_notices,
    tell_saved,
)
from spanlore.model.folder import check_target


@with_reading
def teach(
    model: Annotated[Path, Argument(metavar="MODEL", help="A span model that is no export.")],
    corrections: Annotated[
        Path, Argument(metavar="CORRECTIONS", help="Labelled documents, or the workbench's file of reviews.")
    ],
    output: ModelOutput,
    dev: Annotated[
        Path | None, Option(help="Held-out labelled documents, to check and calibrate by.")
    ] = None,
    labels: Labels = None,
    max_loss: Annotated[
        float, Option(help="Save nothing if F1 on what the model knew falls by more, from 0 to 1.")
    ] = 0.01,
    annotated: AnnotatedLabels = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Teach corrections to a model, far sooner than training anew would.

    They may correct entities, relations, coreference and records, and bring new labels and roles. Under 40
    sentences, only the model's heads learn; from 40 on, the upper layers of its encoder do too. A corrected
    sentence then comes out as you gave it. The new model is checked on what the old one knew.
    """
    check_target(output, overwrite)
    taught = spanlore.read(corrections, annotated=annotated, **reading)
    checks = spanlore.read(dev, **reading) if dev else None
    new = spanlore.teach(load_model(model), taught, dev=checks, labels=labels, max_loss=max_loss)
    new.save(output, overwrite=overwrite)
    tell_notices(new.notices)
    for name, f1s in new.measurements["teaching"].items():
        tell_f1s(f"On the {name}", f1s["before"], f1s["after"])
    tell_saved(new, output, "A larger --dev" if dev else "--dev")
