from pathlib import Path
from typing import Annotated

from typer import Option

import spanlore
from spanlore.apps.cli.reading import Reading, with_reading
from spanlore.apps.cli.shared import AnnotatedLabels, Inputs, print_record
from spanlore.report.printable import printable

_SHOWN = 10


@with_reading
def check(
    inputs: Annotated[list[Path], Inputs],
    as_json: Annotated[bool, Option("--json", help="Print everything as one JSON object.")] = False,
    annotated: AnnotatedLabels = None,
    *,
    reading: Reading,
) -> None:
    """Count labels, and look for faults that would mislead training.

    Give the train, dev and test files together, so that a text which is in two of them is found.
    """
    report = spanlore.check(*inputs, annotated=annotated, **reading)
    if as_json:
        print_record(report)
        return
    partly = f" ({count} for some labels only)" if (count := report["partly_annotated"]) else ""
    lines = [
        f"{report['documents']} documents, {report['annotated']} annotated{partly}, {report['clusters']} clusters"
    ]
    for layer in ("entities", "relations", "records", "roles"):
        if report[layer]:
            lines += ["", layer.capitalize()]
            lines += [f"{count:>7}  {label}" for label, count in report[layer].items()]
    for finding in report["findings"]:
        shown = finding["places"][:_SHOWN]
        lines += ["", f"{finding['message']}: {finding['count']}", *(f"  {place}" for place in shown)]
        lines += ["  ..."] * (finding["count"] > len(shown) > 0)
    print(printable("\n".join(lines if report["findings"] else [*lines, "", "No faults found."])))
