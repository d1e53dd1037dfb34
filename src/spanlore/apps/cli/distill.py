from pathlib import Path
from typing import Annotated

from typer import Context, Option

import spanlore
from spanlore.apps.cli.shared import Model, ModelOutput, Overwrite, tell, tell_notices


def distill(
    context: Context,
    model: Model,
    kb: Annotated[Path, Option(help="A knowledge base, whose text the model labels.")],
    output: ModelOutput,
    dev: Annotated[Path | None, Option(help="Labelled documents, to measure and calibrate by.")] = None,
    layers: Annotated[
        int | None, Option(help="Prune until it takes as long as so many layers [a quarter].")
    ] = None,
    encoder: Annotated[str | None, Option(help="Train a student on this encoder, and prune nothing.")] = None,
    start_from: Annotated[
        str | None, Option("--from", help="A small base for the student to start from.")
    ] = None,
    sentences: Annotated[int | None, Option(help="How many sentences the model labels [1500].")] = None,
    epochs: Annotated[int | None, Option(help="By default 1 after pruning, or else 3.")] = None,
    seed: Annotated[int | None, Option(help="By default the model's.")] = None,
    config: Annotated[Path | None, Option(help="A TOML file of further settings.")] = None,
    overwrite: Overwrite = False,
) -> None:
    """Prune a model into a small, fast one, and let it learn from the original."""
    student = spanlore.distill(**context.params)  # the options are named as its keywords
    tell_notices(student.notices)
    report = student.measurements["distillation"]
    for name in ("teacher", "student"):
        row = report[name]
        f1s = ", ".join(f"{layer} {100 * f1:.1f}" for layer, f1 in row["f1"].items())
        tell(
            f"The {name}: {row['words_per_second']} words a second; F1 against the {report['against']}: {f1s}"
        )
    before, after = report["teacher"], report["student"]
    speed = after["words_per_second"] / max(1, before["words_per_second"])
    if report["against"] == "dev":
        changes = (f"{layer} {100 * (f1 - before['f1'][layer]):+.1f}" for layer, f1 in after["f1"].items())
        tell(f"{speed:.1f} times the speed, for a change in F1 of: {', '.join(changes)}.")
    else:
        tell(f"{speed:.1f} times the speed. To see what that costs in F1, give --dev.")
    tell(f"Saved {output}.")
