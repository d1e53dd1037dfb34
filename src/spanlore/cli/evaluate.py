import spanlore
from spanlore.cli.shared import AsJson, Format, Gold, Model, Overwrite, Report, print_scores


def evaluate(
    model: Model,
    gold: Gold,
    as_json: AsJson = False,
    output: Report = None,
    format: Format = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a model on labelled documents."""
    notices = spanlore.Notices()
    documents = spanlore.stream(gold, format, notices=notices)
    print_scores(
        spanlore.load(model).evaluate(documents, report=output, overwrite=overwrite), notices, as_json
    )
