import spanlore
from spanlore.cli.shared import (
    AsJson,
    Format,
    Gold,
    Kb,
    Labels,
    Model,
    NoKb,
    Overwrite,
    Report,
    load_model,
    print_scores,
)


def evaluate(
    model: Model,
    gold: Gold,
    kb: Kb = None,
    no_kb: NoKb = False,
    labels: Labels = None,
    as_json: AsJson = False,
    output: Report = None,
    format: Format = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a model on labelled documents."""
    notices = spanlore.Notices()
    documents = spanlore.stream(gold, format, notices=notices)
    print_scores(
        load_model(model, kb, no_kb, labels).evaluate(documents, report=output, overwrite=overwrite),
        notices,
        as_json,
    )
