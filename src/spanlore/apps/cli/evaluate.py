import spanlore
from spanlore.apps.cli.shared import (
    AnnotatedLabels,
    AsJson,
    Format,
    Gold,
    Kb,
    Labels,
    LookupBudget,
    Model,
    NoKb,
    Offsets,
    Overwrite,
    Report,
    SpellingOnly,
    load_model,
    print_scores,
)


def evaluate(
    model: Model,
    gold: Gold,
    kb: Kb = None,
    no_kb: NoKb = False,
    labels: Labels = None,
    lookup_budget: LookupBudget = None,
    spelling_only: SpellingOnly = False,
    as_json: AsJson = False,
    output: Report = None,
    format: Format = None,
    offsets: Offsets = None,
    annotated: AnnotatedLabels = None,
    overwrite: Overwrite = False,
) -> None:
    """Score a model on labelled documents."""
    notices = spanlore.Notices()
    documents = spanlore.stream(gold, format, notices=notices, offsets=offsets, annotated=annotated)
    print_scores(
        load_model(
            model, kb, no_kb, labels=labels, lookup_budget=lookup_budget, spelling_only=spelling_only
        ).evaluate(documents, report=output, overwrite=overwrite),
        notices,
        as_json,
    )
