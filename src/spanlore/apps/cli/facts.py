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
            help="Write this table alone. Without it, a .csv or .jsonl has the richest: records, or else "
            "relations. The other formats have every table.",
        ),
    ] = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Make tables: a row a record, and entities and relations merged across documents."""
    from spanlore.tasks.facts import merged_tables

    notices = spanlore.Notices()
    sources = [spanlore.stream(path, **reading) for path in predicted]
    with merged_tables(sources, of, output, overwrite, notices) as tables:
        tell_notices(notices)
        tell(f"Saved {output}. {' '.join(f'{table.kind.title()}: {len(table)}.' for table in tables)}")
