"""Amounts in one unit for each kind of quantity, so that a column can be sorted and summed."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from typing import Any

# Each has the dimension of something that it is not, as a sievert has a gray's.
_NOT_CONVERTED = re.compile(r"(rpm|Sv|Bq|B|U|Eq|%|‰|ppm|ppb)\b|%|‰")
Conversion = tuple[str, Callable[[float], float]]


def conversions(units: Sequence[str]) -> dict[str, Conversion]:
    """For each unit that is of the same kind as an earlier one: that unit, and the way there."""
    if len(units) < 2:
        return {}
    firsts: dict[Any, str] = {}
    targets = {unit: firsts.setdefault(_kind(unit), unit) for unit in units}
    return {unit: (to, partial(_converted, unit, to)) for unit, to in targets.items() if to != unit}


def _kind(unit: str) -> Any:
    """Part by part, since mg/kg and mL/L are both pure numbers."""
    from pint import PintError

    if _NOT_CONVERTED.search(unit) or not re.fullmatch(r"°?\w+(/\w+)*", unit):
        return unit
    try:
        return tuple(_registry().get_dimensionality(part) for part in unit.split("/"))
    except (PintError, ValueError):  # a file's own values may have any unit
        return unit


def _converted(unit: str, to: str, amount: float) -> float:
    converted = float(f"{_registry().Quantity(amount, unit).m_as(to):.12g}")
    return int(converted) if converted.is_integer() else converted


@cache
def _registry() -> Any:
    from pint import UnitRegistry  # it takes a third of a second, which a column of one unit is spared

    return UnitRegistry()
