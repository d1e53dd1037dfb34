"""Options and output that several commands have."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import spanlore
from spanlore.core.errors import Notices, SpanloreError
from spanlore.formats import WRITERS
from spanlore.formats.json_objects import json_line
from spanlore.report.printable import printable

Model = Annotated[
    Path,
    Argument(metavar="MODEL", help="A model's folder or Hugging Face name. It may be a token classifier."),
]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace the output if it exists.")]
Output = Option("--output", "-o", help=f"A file whose name ends in {', '.join(WRITERS)}.")
Kb = Annotated[
    Path | None, Option("--kb", help="A knowledge base to use, in place of the one from training.")
]
Labels = Annotated[Path | None, Option("--labels", help="A TOML or JSON file that gives labels their words.")]
ModelOutput = Annotated[Path, Option("--output", "-o", help="The model folder to write.")]
Inputs = Argument(metavar="INPUT...", help="Files or folders; - is standard input.")
LookupBudget = Annotated[
    float | None, Option(help="How much lookup may read, as a multiple of the text's own length.")
]
AnnotatedLabels = Annotated[
    list[str] | None,
    Option(
        "--annotated",
        metavar="LABEL",
        help="The input was labelled for this entity label alone; may be repeated.",
    ),
]
SpellingOnly = Annotated[bool, Option("--spelling-only", help="Link to terms without a sentence encoder.")]
Texts = Annotated[list[str] | None, Option("--text", help="A text to read; may be repeated.")]
NoKb = Annotated[bool, Option("--no-kb", help="Use no knowledge base: look nothing up, and link nothing.")]


def load_model(
    model: Path, kb: Path | None = None, no_kb: bool = False, **options: Any
) -> "spanlore.Extractor":
    extractor = spanlore.load(model, kb=chosen_kb(kb, no_kb), **options)
    tell_notices(extractor.notices)
    return extractor


def chosen_kb(kb: Path | None, no_kb: bool) -> Path | Literal[False] | None:
    if kb and no_kb:
        raise SpanloreError("--kb and --no-kb contradict each other. Pass one of them.")
    return False if no_kb else kb


def print_record(record: Any) -> None:
    """One line of JSON, in UTF-8 whatever the locale."""
    sys.stdout.buffer.write(json_line(record).encode())
    sys.stdout.buffer.flush()


def tell(message: str) -> None:
    print(printable(message), file=sys.stderr)


def tell_notices(notices: Notices) -> None:
    for notice in notices:
        tell(str(notice))


def print_tables(scores: Mapping[str, Any]) -> None:
    from rich.console import Console  # rich takes a tenth of a second, which piped output can spare

    from spanlore.report.terminal import score_tables

    Console(highlight=False).print(*score_tables(scores), sep="\n")


def tell_saved(model: "spanlore.Extractor", output: Path, remedy: str | None) -> None:
    """`remedy` is what would calibrate the model, if that matters."""
    from spanlore.model.extractor import calibration_notice, model_of

    if remedy and (message := calibration_notice(model)):
        tell(f"{message} {remedy} mends that.")
    inventory = model_of(model).inventory
    learnt = [f"Entity labels: {', '.join(inventory.labels)}."] if inventory.labels else []
    learnt += [f"Roles of {label}: {', '.join(roles)}." for label, roles in inventory.record_roles.items()]
    if inventory.relation_labels:
        learnt.append(f"Relation labels: {', '.join(inventory.relation_labels)}.")
    if inventory.coreference:
        learnt.append("It resolves coreference.")
    tell(f"Saved {output}. {' '.join(learnt)}")


def tell_f1s(title: str, before: Mapping[str, float], after: Mapping[str, float]) -> None:
    for layer, f1 in after.items():
        tell(f"{title}, {layer}: F1 {100 * before.get(layer, 0):.1f} -> {100 * f1:.1f}")
