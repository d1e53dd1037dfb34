from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from typer import Option

import spanlore
from spanlore.apps.cli.reading import Reading, documents_in, with_reading
from spanlore.apps.cli.shared import Inputs, Output, Overwrite, tell, tell_notices
from spanlore.core.progress import Progress
from spanlore.formats import check_output


@with_reading
def draft(
    inputs: Annotated[list[Path], Inputs],
    output: Annotated[Path, Output],
    kb: Annotated[Path | None, Option(help="A knowledge base, whose terms are matched.")] = None,
    model: Annotated[
        list[Path] | None, Option(help="A model or a token classifier; may be repeated.")
    ] = None,
    labels: Annotated[Path | None, Option(help="A file of your labels, descriptions and patterns.")] = None,
    llm: Annotated[
        str | None, Option(metavar="URL", help="An OpenAI-compatible address. The text is sent there.")
    ] = None,
    llm_model: Annotated[str | None, Option(metavar="NAME", help="The model at that address.")] = None,
    examples: Annotated[Path | None, Option(help="Checked documents to show the language model.")] = None,
    concurrency: Annotated[int, Option(help="The most requests under way at once.")] = 4,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Draft labels from term lists, patterns, models or a language model.

    Nobody has checked a draft. Check it with `serve --queue`, or learn from it with `train --drafts`.
    """
    check_output(output, overwrite)
    notices, counts = spanlore.Notices(), Counter[str]()
    drafts = spanlore.draft(
        documents_in(inputs, notices, **reading),
        kb=kb,
        models=model or (),
        labels=labels,
        llm=llm,
        llm_model=llm_model,
        examples=examples,
        concurrency=concurrency,
        notices=notices,
    )

    def counted() -> Iterator[spanlore.Document]:
        with Progress("Documents") as progress:
            for document in drafts:
                counts.update(entity.label for entity in document.entities or ())
                progress.advance()
                yield document

    tell_notices(spanlore.write(counted(), output, overwrite=overwrite, notices=notices))
    found = ", ".join(f"{label} {count}" for label, count in counts.most_common())
    tell(f"Saved {output}. Drafted entities: {found or 'none'}.")
