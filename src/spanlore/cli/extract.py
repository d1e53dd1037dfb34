import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from rich.console import Console
from typer import Argument, Option

import spanlore
from spanlore import Document, Notices, SpanloreError
from spanlore.cli.shared import (
    Format,
    Kb,
    Labels,
    Model,
    NoKb,
    Output,
    Overwrite,
    load_model,
    print_record,
    tell_notices,
)
from spanlore.formats import check_output, files_in
from spanlore.formats.jsonl import to_record
from spanlore.progress import Progress
from spanlore.report.terminal import highlighted


def extract(
    model: Model,
    inputs: Annotated[list[Path] | None, Argument(metavar="INPUT...", help="Files or folders.")] = None,
    output: Annotated[Path | None, Output] = None,
    text: Annotated[list[str] | None, Option(help="A text to read; may be repeated.")] = None,
    kb: Kb = None,
    no_kb: NoKb = False,
    labels: Labels = None,
    format: Format = None,
    overwrite: Overwrite = False,
) -> None:
    """Annotate text. Without -o, prints JSONL when piped and highlighted text on a terminal."""
    if not inputs and not text:
        raise SpanloreError("nothing to read. Name a file or a folder, or pass --text.")
    if output:
        check_output(output, overwrite)
    for path in inputs or ():  # a mistyped last path should not cost the whole job
        list(islice(files_in(path, Notices()), 1))
    notices = Notices()
    files = (spanlore.stream(path, format, notices=notices) for path in inputs or ())
    documents = load_model(model, kb, no_kb, labels).extract_many(chain(map(Document, text or ()), *files))
    if output:
        notices.extend(spanlore.write(_counted(documents), output, overwrite=overwrite))
    elif sys.stdout.isatty():
        for document in documents:
            Console().print(highlighted(document), end="\n\n", soft_wrap=True)
    else:
        for document in _counted(documents):
            print_record(to_record(document))
    tell_notices(notices)


def _counted(documents: Iterable[Document]) -> Iterator[Document]:
    with Progress("Documents") as progress:
        for document in documents:
            progress.advance()
            yield document
