"""The options of every command that reads documents."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from spanlore import Document, Notices, formats

Reading = dict[str, Any]  # keywords of `spanlore.read`
_OPTIONS = {
    "format": Annotated[str | None, Option("--format", help="The input's format, if it is not recognised.")],
    "encoding": Annotated[str | None, Option(help="The input's encoding, such as cp1250.")],
    "text_column": Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A table's column of text [text]; may be repeated."),
    ],
    "id_column": Annotated[str | None, Option(help="The column or key that names a document [id].")],
    "token_column": Annotated[str | None, Option(help="In token rows, the tokens' heading or number.")],
    "tag_column": Annotated[
        list[str] | None,
        Option(metavar="NAME", help="In token rows, the tags' heading or number; may be repeated."),
    ],
    "offsets": Annotated[
        str | None,
        Option(help="How the input counts offsets: code-points, utf-16, crlf-as-one or utf-16-crlf-as-one."),
    ],
}


def documents_in(paths: Iterable[Path], notices: Notices | None, **reading: Any) -> Iterator[Document]:
    for path in paths:
        yield from formats.stream(path, notices=notices, **reading)


def with_reading(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command these options, apart from any that it has itself, and passes them to it as `reading`."""
    declared = inspect.signature(command).parameters
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in _OPTIONS.items()
        if name not in declared
    ]
    parameters = [*(parameter for name, parameter in declared.items() if name != "reading"), *added]

    @wraps(command)
    def run(**arguments: Any) -> None:
        reading = {parameter.name: arguments.pop(parameter.name) for parameter in added}
        command(**arguments, reading=reading)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
