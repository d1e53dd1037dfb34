from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spanlore
from spanlore.apps.cli.reading import Reading, with_reading
from spanlore.apps.cli.shared import Overwrite, tell, tell_notices


@with_reading
def facts(
    predicted: Annotated[
        list[Path], Argument(metavar="PREDICTED...", help="What `extract` wrote, or labelled documents.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="A .csv, .xlsx, .jsonl, .graphml or .html file.")],
    of: Annotated[
        str | None,
        Option(
            metavar="things|relations|records",
            help="Write this table alone. By default a .csv or .jsonl has the records, or else the relations, "
            "or else the things, and a workbook or a page has every table.",
        ),
    ] = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Merge results across documents into tables of things, relations and records."""
    from spanlore.tasks.facts import merged_tables

    notices = spanlore.Notices()
    sources = [spanlore.stream(path, **reading) for path in predicted]
    with merged_tables(sources, of, output, overwrite, notices) as tables:
        tell_notices(notices)
        tell(f"Saved {output}. {' '.join(f'{table.kind.title()}: {len(table)}.' for table in tables)}")
