"""A record checked against its schema, with a message that a user can act on."""

import json
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from spanlore.core.errors import SpanloreError

Schema = TypeVar("Schema", bound=BaseModel)


def validated(schema: type[Schema], record: Any, where: str) -> Schema:
    if not isinstance(record, dict):
        raise SpanloreError(f"expected a JSON object, found {_brief(record)}.", where)
    try:
        return schema.model_validate(record)
    except ValidationError as error:
        fault = error.errors()[0]
        name = ".".join(map(str, fault["loc"]))
        if fault["type"] == "missing":
            raise SpanloreError(
                f'"{name}" is missing from {_brief(fault["input"])}. Add it.', where
            ) from None
        expected = "it should be an object" if fault["type"] == "model_type" else _requirement(fault["msg"])
        raise SpanloreError(f'"{name}" is {_brief(fault["input"])}, but {expected}.', where) from None


def _brief(value: Any) -> str:
    shown = json.dumps(value, ensure_ascii=False, default=repr)
    return shown if len(shown) <= 80 else f"{shown[:77]}..."


def _requirement(message: str) -> str:
    return message.removeprefix("Value error, ").replace("Input should", "it should")
