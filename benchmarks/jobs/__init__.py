"""Every job by name. A job is its arms by name, and an arm is a function from a `Run` to its figures."""

from benchmarks.jobs import (
    entities,
    improving,
    lookup,
    negation,
    records,
    redaction,
    relations,
    speed,
    tagger,
    template,
    terms,
    workbench,
)

JOBS = {
    name: job
    for module in (
        entities,
        lookup,
        improving,
        terms,
        relations,
        records,
        negation,
        redaction,
        tagger,
        template,
        speed,
        workbench,
    )
    for name, job in module.JOBS.items()
}
