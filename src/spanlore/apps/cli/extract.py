import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Option

from spanlore import Document, Notices, SpanloreError
from spanlore.apps.cli.shared import (
    Format,
    Inputs,
    Kb,
    Labels,
    LookupBudget,
    Model,
    NoKb,
    Offsets,
    Output,
    Overwrite,
    SpellingOnly,
    TextColumn,
    chosen_kb,
    print_record,
    tell_notices,
)
from spanlore.core.progress import Progress
from spanlore.formats import check_output, files_in
from spanlore.formats.jsonl import to_record
from spanlore.formats.reading import STANDARD_INPUT, checked_request


def extract(
    model: Model,
    inputs: Annotated[list[Path] | None, Inputs] = None,
    output: Annotated[Path | None, Output] = None,
    text: Annotated[list[str] | None, Option(help="A text to read; may be repeated.")] = None,
    kb: Kb = None,
    no_kb: NoKb = False,
    lookup_budget: LookupBudget = None,
    spelling_only: SpellingOnly = False,
    min_score: Annotated[float, Option(help="Leave out entities and relations that score less.")] = 0.0,
    labels: Labels = None,
    ray: Annotated[
        str | None,
        Option(metavar="[ADDRESS]", help="Run on Ray: on this machine, or on the cluster at ADDRESS."),
    ] = None,
    format: Format = None,
    text_column: TextColumn = None,
    offsets: Offsets = None,
    overwrite: Overwrite = False,
) -> None:
    """Annotate text. With -o, the same command resumes a stopped job.

    Without -o, prints JSONL when piped and highlighted text on a terminal.
    """
    from spanlore.apps import jobs
    from spanlore.apps.jobs.parts import Task
    from spanlore.apps.jobs.rejects import Rejects

    inputs = inputs or ([STANDARD_INPUT] if not text and _is_piped_in() else [])
    if not inputs and not text:
        raise SpanloreError("nothing to read. Name a file or a folder, or pass --text.")
    if ray and not output:
        raise SpanloreError("--ray writes to a file. Name one with -o.")
    if output:
        check_output(output, overwrite)
    for path in inputs:  # a mistyped last path should not cost the whole job
        list(islice(files_in(path, Notices()), 1))
    rejects = Rejects()
    request = replace(checked_request(format, text_column, offsets), set_aside=rejects.add)
    task = Task(
        model,
        {
            "kb": chosen_kb(kb, no_kb),
            "labels": labels,
            "lookup_budget": lookup_budget,
            "spelling_only": spelling_only,
        },
        min_score,
    )
    documents = jobs.documents(inputs, text or (), request)
    if output:
        written = jobs.run(task, documents, output, request.notices, ray)
    else:
        written, extractor = False, task.open()
        tell_notices(extractor.notices)
        _print(extractor.extract_many(documents, min_score=min_score))
    tell_notices(request.notices)
    rejects.finish(output if written else None)


def with_ray_address(arguments: list[str]) -> list[str]:
    """`--ray` may stand alone, which typer cannot express."""
    if "--ray" in arguments:
        at = arguments.index("--ray") + 1
        following = "".join(arguments[at : at + 1])
        if following not in ("auto", "local") and (":" not in following or os.path.exists(following)):
            return [*arguments[:at], "local", *arguments[at:]]
    return arguments


def _is_piped_in() -> bool:
    with suppress(OSError):
        mode = os.fstat(sys.stdin.fileno()).st_mode
        return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)
    return False


def _print(documents: Iterable[Document]) -> None:
    if sys.stdout.isatty():
        from rich.console import Console

        from spanlore.report.terminal import highlighted

        for document in documents:
            Console().print(highlighted(document), end="\n\n", soft_wrap=True)
        return
    with Progress("Documents") as progress:
        for document in documents:
            progress.advance()
            print_record(to_record(document))
