"""Scores for users: from files or documents, with or without a page."""

from collections.abc import Iterable
from pathlib import Path

from spanlore import formats
from spanlore.errors import Notices, SpanloreError
from spanlore.formats.source import suffix_of
from spanlore.output import PathLike
from spanlore.report.page import write_evaluation
from spanlore.scoring import Pair, Scores, Seen, paired, score_pairs


def score(
    gold: formats.Source,
    predicted: formats.Source,
    *,
    report: PathLike | None = None,
    overwrite: bool = False,
) -> Scores:
    """Score predictions against the same documents' gold. `report` names an HTML page to write."""
    notices = Notices()
    pairs = paired(formats.documents_of(gold, notices), formats.documents_of(predicted, notices))
    return scores_of(pairs, notices, report, overwrite)


def scores_of(
    pairs: Iterable[Pair],
    notices: Notices,
    report: PathLike | None,
    overwrite: bool,
    seen: Seen | None = None,
) -> Scores:
    if report is None:
        return score_pairs(pairs, notices, seen)
    if suffix_of(Path(report)) != ".html":
        raise SpanloreError("a report is a page. End its name in .html, or use --json for data.", str(report))
    with formats.text_output(Path(report), overwrite) as out:
        listed = list(pairs)  # the page opens with the totals
        scores = score_pairs(listed, notices, seen)
        write_evaluation(listed, scores, out)
    return scores
