from itertools import chain
from pathlib import Path
from typing import Annotated

from typer import Option

import spanlore
from spanlore.apps.cli.reading import Reading, with_reading
from spanlore.apps.cli.shared import (
    Inputs,
    Kb,
    Model,
    NoKb,
    Output,
    Overwrite,
    Texts,
    load_model,
    tell,
    tell_notices,
)
from spanlore.apps.cli.streams import inputs_or_pipe, print_documents
from spanlore.core.files import suffix_of
from spanlore.formats import check_output


@with_reading
def redact(
    model: Model,
    inputs: Annotated[list[Path] | None, Inputs] = None,
    output: Annotated[Path | None, Output] = None,
    text: Texts = None,
    label: Annotated[list[str] | None, Option(help="Remove only this label; may be repeated.")] = None,
    numbered: Annotated[bool, Option("--numbered", help="Tell names apart, as in [person 1].")] = False,
    kb: Kb = None,
    no_kb: NoKb = False,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Replace entities by their labels, at every mention. It can miss names: check the result."""
    notices, paths = spanlore.Notices(), inputs_or_pipe(inputs, text)
    if output:
        check_output(output, overwrite)
    texts = chain[str | spanlore.Document](
        text or (), *(spanlore.stream(own, notices=notices, **reading) for own in paths)
    )
    documents = spanlore.redact(load_model(model, kb, no_kb), texts, labels=label or (), numbered=numbered)
    if output:
        documents = (
            map(spanlore.Document.unannotated, documents) if suffix_of(output) == ".txt" else documents
        )
        notices.extend(spanlore.write(documents, output, overwrite=overwrite))
    else:
        print_documents(map(spanlore.Document.unannotated, documents))
    tell_notices(notices)
    tell("A model can miss names. Read the result before you share it.")
