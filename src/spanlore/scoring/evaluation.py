"""Scores for users: from files or documents, with or without a page."""

from collections.abc import Callable, Collection, Iterable
from functools import partial
from pathlib import Path

from spanlore import formats
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.files import suffix_of
from spanlore.core.output import PathLike
from spanlore.report.page import write_evaluation
from spanlore.scoring import Pair, Scores, aligned, score_pairs
from spanlore.scoring.mistakes import mistakes_in
from spanlore.scoring.partial import judged


def score(
    gold: formats.Source,
    predicted: formats.Source,
    *,
    symmetric: Collection[str] = (),
    report: PathLike | None = None,
    overwrite: bool = False,
) -> Scores:
    """Score predictions against the same documents' gold.

    `symmetric` names relation labels whose direction does not count; `report` an HTML page to write.
    """
    notices = Notices()
    pairs = aligned(formats.documents_of(gold, notices), formats.documents_of(predicted, notices))
    scorer = partial(score_pairs, notices=notices, symmetric=symmetric)
    return reported(pairs, scorer, report, overwrite, symmetric, formats.name_of(predicted))


def reported(
    pairs: Iterable[Pair],
    scorer: Callable[[Iterable[Pair]], Scores],
    report: PathLike | None,
    overwrite: bool,
    symmetric: Collection[str],
    name: str,
) -> Scores:
    """`name` is that of the model, or of its predictions."""
    if report is None:
        return scorer(pairs)
    if suffix_of(Path(report)) != ".html":
        raise SpanloreError("a report is a page. End its name in .html, or use --json for data.", str(report))
    with formats.text_output(Path(report), overwrite) as out:
        listed = list(pairs)  # the page opens with the totals
        scores = scorer(listed)
        rows = ((found, list(mistakes_in(gold, judged(gold, found), symmetric))) for gold, found in listed)
        write_evaluation(rows, scores, name, scores.notices, out)
    return scores
