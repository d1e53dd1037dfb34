"""Settings from a TOML file and from arguments."""

import difflib
import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from spanlore.core.errors import SpanloreError
from spanlore.core.files import open_text
from spanlore.core.output import PathLike

Settings = TypeVar("Settings", bound=BaseModel)


def checked_settings(
    schema: type[Settings], preset: Mapping[str, Any], config: PathLike | None, arguments: Mapping[str, Any]
) -> Settings:
    """The file overrides the preset, and an argument overrides both unless it is `None`."""
    given = {
        name: os.fspath(value) if isinstance(value, os.PathLike) else value
        for name, value in arguments.items()
        if value is not None
    }
    try:
        return schema.model_validate({**preset, **(_read_toml(Path(config)) if config else {}), **given})
    except ValidationError as error:
        fault = error.errors()[0]
        name = str(fault["loc"][0])
        where = "" if name in given else str(config)
        if fault["type"] != "extra_forbidden":
            raise SpanloreError(f"the setting {name} is {fault['input']!r}. {fault['msg']}.", where) from None
        near = difflib.get_close_matches(name.lower(), schema.model_fields, n=1)
        advice = f"Did you mean {near[0]}?" if near else f"Choose from: {', '.join(schema.model_fields)}."
        raise SpanloreError(f"unknown setting {name!r}. {advice}", where) from None


def _read_toml(path: Path) -> dict[str, Any]:
    with open_text(path) as text:
        try:
            return tomllib.loads(text.read())
        except tomllib.TOMLDecodeError as error:
            raise SpanloreError(
                f"not valid TOML: {error}. Write one `name = value` a line.", str(path)
            ) from None
