"""Documents from standard input and to standard output."""

import os
import stat
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from spanlore import Document, SpanloreError
from spanlore.apps.cli.shared import print_record
from spanlore.core.progress import Progress
from spanlore.formats.jsonl import to_record
from spanlore.formats.reading import STANDARD_INPUT
from spanlore.model.folder import NO_MODEL


def inputs_or_pipe(inputs: list[Path] | None, texts: list[str] | None) -> list[Path]:
    inputs = inputs or ([STANDARD_INPUT] if not texts and _is_piped_in() else [])
    if not inputs and not texts:
        raise SpanloreError(f"nothing to read. Name a file or a folder, or pass --text. {NO_MODEL}")
    return inputs


def _is_piped_in() -> bool:
    with suppress(OSError):
        mode = os.fstat(sys.stdin.fileno()).st_mode
        return stat.S_ISFIFO(mode) or stat.S_ISREG(mode)
    return False


def print_documents(documents: Iterable[Document]) -> None:
    if sys.stdout.isatty():
        from rich.console import Console

        from spanlore.report.terminal import highlighted

        for document in documents:
            Console().print(highlighted(document), end="\n\n", soft_wrap=True)
        return
    with Progress("Documents") as progress:
        for document in documents:
            progress.advance()
            print_record(to_record(document))
