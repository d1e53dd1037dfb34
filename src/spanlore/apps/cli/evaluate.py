from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import spanlore
from spanlore.apps.cli.reading import Reading, with_reading
from spanlore.apps.cli.shared import (
    AnnotatedLabels,
    Kb,
    Labels,
    LookupBudget,
    Model,
    NoKb,
    Overwrite,
    SpellingOnly,
    load_model,
    print_record,
    print_tables,
    tell_notices,
)

if TYPE_CHECKING:
    from spanlore.scoring import Scores

Gold = Annotated[Path, Argument(metavar="GOLD", help="Labelled documents.")]
AsJson = Annotated[bool, Option("--json", help="Print one JSON object, with scores from 0 to 1.")]
Report = Annotated[Path | None, Option("--output", "-o", help="Also write an .html page of the errors.")]


@with_reading
def evaluate(
    model: Model,
    gold: Gold,
    as_json: AsJson = False,
    output: Report = None,
    kb: Kb = None,
    no_kb: NoKb = False,
    labels: Labels = None,
    lookup_budget: LookupBudget = None,
    spelling_only: SpellingOnly = False,
    annotated: AnnotatedLabels = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Score a model on labelled documents."""
    documents = spanlore.stream(gold, annotated=annotated, **reading)
    extractor = load_model(
        model, kb, no_kb, labels=labels, lookup_budget=lookup_budget, spelling_only=spelling_only
    )
    _print(extractor.evaluate(documents, report=output, overwrite=overwrite), as_json)


@with_reading
def score(
    gold: Gold,
    predicted: Annotated[Path, Argument(metavar="PREDICTED", help="The same documents, as predicted.")],
    as_json: AsJson = False,
    output: Report = None,
    symmetric: Annotated[
        list[str] | None, Option(help="A relation label without direction; may be repeated.")
    ] = None,
    annotated: AnnotatedLabels = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Score a file of predictions against a file of gold."""
    expected = spanlore.stream(gold, annotated=annotated, **reading)
    found = spanlore.stream(predicted, **reading)
    scores = spanlore.score(expected, found, symmetric=symmetric or (), report=output, overwrite=overwrite)
    _print(scores, as_json)


def _print(scores: "Scores", as_json: bool) -> None:
    tell_notices(scores.notices)
    (print_record if as_json else print_tables)(scores)
