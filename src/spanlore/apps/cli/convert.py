from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spanlore
from spanlore.apps.cli.reading import Reading, with_reading
from spanlore.apps.cli.shared import (
    AnnotatedLabels,
    Output,
    Overwrite,
    tell,
    tell_notices,
)
from spanlore.formats import check_output


@with_reading
def convert(
    source: Annotated[Path, Argument(metavar="INPUT", help="A file or a folder.")],
    output: Annotated[Path, Output],
    annotated: AnnotatedLabels = None,
    rows: Annotated[
        Path | None,
        Option(
            metavar="TABLE",
            help="A filled-in table. Its rows are found in the documents, and become records.",
        ),
    ] = None,
    complete: Annotated[
        bool, Option("--complete", help="The table has every record and value, so an empty cell means none.")
    ] = False,
    document_column: Annotated[str | None, Option(help="The table's column that names the document.")] = None,
    label_column: Annotated[str | None, Option(help="The table's column of records' labels.")] = None,
    anchor_column: Annotated[
        str | None, Option(help="The table's column of triggers or main fields.")
    ] = None,
    role: Annotated[
        list[str] | None, Option(metavar="COLUMN", help="Only this column is a role; may be repeated.")
    ] = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Change a file's format, or turn a filled-in table into training data.

    The output's suffix names the new format. With --rows, each row of the table becomes a record in its document.
    """
    notices = spanlore.Notices()
    documents = spanlore.stream(source, notices=notices, annotated=annotated, **reading)
    if rows is None:
        if complete or document_column or label_column or anchor_column or role:
            raise spanlore.SpanloreError("these options describe a table of rows. Name it with --rows.")
        tell_notices(spanlore.write(documents, output, overwrite=overwrite, notices=notices))
        return
    from spanlore.tasks.rows import place_rows

    check_output(output, overwrite)
    placed = place_rows(
        documents,
        rows,
        complete=complete,
        document_column=document_column,
        label_column=label_column,
        anchor_column=anchor_column,
        roles=role,
        encoding=reading["encoding"],
    )
    tell_notices(spanlore.write(placed, output, overwrite=overwrite, notices=placed.notices))
    records = [record for document in placed for record in document.records or ()]
    tell(f"Saved {output}. Records: {len(records)}. Fields: {sum(len(record.fields) for record in records)}.")
