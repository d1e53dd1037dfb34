import os
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated

from typer import Option

from spanlore import Notices, SpanloreError
from spanlore.apps.cli.reading import Reading, with_reading
from spanlore.apps.cli.shared import (
    Inputs,
    Kb,
    Labels,
    LookupBudget,
    Model,
    NoKb,
    Output,
    Overwrite,
    SpellingOnly,
    Texts,
    chosen_kb,
    tell_notices,
)
from spanlore.apps.cli.streams import inputs_or_pipe, print_documents
from spanlore.formats import check_output, files_in
from spanlore.formats.reading import checked_request


@with_reading
def extract(
    model: Model,
    inputs: Annotated[list[Path] | None, Inputs] = None,
    output: Annotated[Path | None, Output] = None,
    text: Texts = None,
    kb: Kb = None,
    no_kb: NoKb = False,
    lookup_budget: LookupBudget = None,
    spelling_only: SpellingOnly = False,
    min_score: Annotated[float, Option(help="Leave out results that score less, from 0 to 1.")] = 0.0,
    min_relation_score: Annotated[
        float | None, Option(help="The least score of a relation [--min-score].")
    ] = None,
    labels: Labels = None,
    cues: Annotated[Path | None, Option(help="A TOML file of the words that deny or doubt.")] = None,
    ray: Annotated[
        str | None,
        Option(metavar="[ADDRESS]", help="Run on Ray: on this machine, or on the cluster at ADDRESS."),
    ] = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Run a model on texts, documents and tables.

    With -o, the same command resumes a stopped job. Without it, the results are printed: as JSONL into a pipe,
    and as highlighted text on a terminal.
    """
    from spanlore.apps import jobs
    from spanlore.apps.jobs.parts import Task
    from spanlore.apps.jobs.rejects import Rejects

    inputs = inputs_or_pipe(inputs, text)
    if ray and not output:
        raise SpanloreError("--ray writes to a file. Name one with -o.")
    if output:
        check_output(output, overwrite)
    for path in inputs:  # a mistyped last path should not cost the whole job
        list(islice(files_in(path, Notices()), 1))
    rejects = Rejects(notices := Notices())
    request = replace(checked_request(notices=notices, **reading), set_aside=rejects.add)
    options = {"kb": chosen_kb(kb, no_kb), "lookup_budget": lookup_budget, "spelling_only": spelling_only}
    least = {"min_score": min_score, "min_relation_score": min_relation_score}
    task = Task(model, options | {"labels": labels, "cues": cues}, least)
    documents = jobs.documents(inputs, text or (), request)
    if output:
        written = jobs.run(task, documents, output, overwrite, request.notices, ray)
    else:
        written, extractor = False, task.open()
        tell_notices(extractor.notices)
        print_documents(extractor.extract_many(documents, **task.least))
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
