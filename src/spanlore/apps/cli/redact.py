from pathlib import Path
from typing import Annotated

from typer import Option

from spanlore.apps.cli.reading import Reading, with_reading
from spanlore.apps.cli.shared import Inputs, Kb, Model, NoKb, Overwrite, Texts, load_model, tell, tell_notices
from spanlore.apps.cli.streams import inputs_or_pipe, print_documents
from spanlore.formats.reading import checked_request


@with_reading
def redact(
    model: Model,
    inputs: Annotated[list[Path] | None, Inputs] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="A file, or a folder. A table gives the same table.")
    ] = None,
    text: Texts = None,
    label: Annotated[list[str] | None, Option(help="Remove only this label; may be repeated.")] = None,
    labels: Annotated[Path | None, Option(help="A labels file, with more patterns to remove.")] = None,
    numbered: Annotated[bool, Option("--numbered", help="Tell names apart, as in [person 1].")] = False,
    kb: Kb = None,
    no_kb: NoKb = False,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Replace names and other personal data by placeholders.

    It removes the model's entities, and addresses, phone numbers, accounts and birth dates. It can miss some, so read
    the result before you share it.
    """
    from spanlore.tasks.redacting import files, redactor_for

    paths, request = inputs_or_pipe(inputs, text), checked_request(**reading)
    if output:
        files.check_target(paths, output, overwrite)
    redactor = redactor_for(load_model(model, kb, no_kb), label or (), numbered, labels)
    if output:
        files.write_redacted(redactor, paths, text or (), request, output, overwrite)
    else:
        documents = files.redacted_documents(redactor, paths, text or (), request)
        print_documents(document.unannotated() for document in documents)
    tell_notices(request.notices)
    tell(
        f"Looked for, and removed: {', '.join(f'{name} {count}' for name, count in redactor.removed.items())}."
    )
    tell("A model can miss names. Read the result before you share it.")
