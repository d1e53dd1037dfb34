from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spanlore
from spanlore.apps.cli.shared import (
    Format,
    Inputs,
    Offsets,
    Output,
    Overwrite,
    SpellingOnly,
    tell,
    tell_notices,
)
from spanlore.formats import check_output


def link(
    kb: Annotated[Path, Argument(metavar="KB", help="A knowledge base that holds terms.")],
    inputs: Annotated[list[Path], Inputs],
    output: Annotated[Path, Output],
    encoder: Annotated[str | None, Option(help="The sentence encoder [all-MiniLM-L6-v2].")] = None,
    spelling_only: SpellingOnly = False,
    format: Format = None,
    offsets: Offsets = None,
    overwrite: Overwrite = False,
) -> None:
    """Give ids from the term lists to the entities that the input already has."""
    check_output(output, overwrite)
    notices, counts = spanlore.Notices(), Counter[bool]()
    documents = (
        own for path in inputs for own in spanlore.stream(path, format, notices=notices, offsets=offsets)
    )

    def linked() -> Iterator[spanlore.Document]:
        for document in spanlore.link(
            kb, documents, encoder=encoder, spelling_only=spelling_only, notices=notices
        ):
            counts.update(bool(entity.links) for entity in document.entities or ())
            yield document

    tell_notices(notices, spanlore.write(linked(), output, overwrite=overwrite))
    tell(f"Saved {output}. Entities linked: {counts[True]}; in no list: {counts[False]}.")
