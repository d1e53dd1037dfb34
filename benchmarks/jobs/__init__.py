"""Every job by name, from the `JOBS` of each module here.

A job is its arms by name, and an arm is a function from a `Run` to its figures.
"""

from importlib import import_module
from pkgutil import iter_modules

_LISTED = [
    job
    for module in iter_modules(__path__)
    for job in import_module(f"{__name__}.{module.name}").JOBS.items()
]
JOBS = dict(_LISTED)
assert len(JOBS) == len(_LISTED), "two jobs have one name"
