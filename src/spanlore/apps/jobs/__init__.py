"""Extraction from files to a file, of any size: it resumes, and goes on past bad records."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from spanlore import formats
from spanlore.apps.jobs.parts import Parts, Task
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError, needs
from spanlore.core.output import check_writable
from spanlore.core.progress import Progress
from spanlore.formats.reading import documents_in
from spanlore.formats.request import Request

_MARK = "spanlore-job"


def documents(inputs: Sequence[Path], texts: Sequence[str], request: Request) -> Iterator[Document]:
    yield from map(Document, texts)
    for path in inputs:
        with request.guarded({"file": str(path)}):
            yield from documents_in(path, request)


def run(task: Task, source: Iterable[Document], output: Path, notices: Notices, ray: str | None) -> bool:
    """Whether there was a document to write. Finished parts wait in `OUTPUT.partial/` until the end."""
    check_writable(output)
    with _working_folder(output) as folder, Progress("Documents") as progress:
        parts = Parts(folder, task)
        if ray is None:
            names = parts.compute_here(source, notices, progress)
        else:
            with needs("ray"):
                from spanlore.apps.jobs.ray import compute_on_ray
            names = compute_on_ray(parts, source, ray, progress)
        if names:
            found = chain.from_iterable(map(parts.results, names))
            formats.write(found, output, overwrite=True, notices=notices)
    return bool(names)


@contextmanager
def _working_folder(output: Path) -> Iterator[Path]:
    from filelock import FileLock, Timeout  # slow to import, and printing needs no lock

    folder = Path(f"{output.resolve()}.partial")
    if folder.exists() and any(folder.iterdir()) and not (folder / _MARK).exists():
        raise SpanloreError("is in the way of this job's unfinished parts. Move it.", str(folder))
    folder.mkdir(parents=True, exist_ok=True)
    is_spent = False
    try:
        with FileLock(folder / "lock", timeout=0):
            (folder / _MARK).touch()
            try:
                yield folder
                is_spent = True
            finally:
                is_spent = is_spent or not any(folder.glob("*.jsonl"))
    except Timeout:
        raise SpanloreError(
            "is being written by another job. Wait for it, or choose another name.", str(output)
        ) from None
    finally:
        if is_spent:  # only now, since Windows deletes no file that is locked
            shutil.rmtree(folder, ignore_errors=True)
