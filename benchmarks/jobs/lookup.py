"""What a knowledge base adds to the default method."""

from benchmarks.inputs import DOMAINS, corpus, definitions, split, with_private_names
from benchmarks.runner import arms


def without_and_with(run, train, test, knowledge):
    """One plain model serves both, since documents change none of its weights in training."""
    model = run.train(train)
    return {
        "without": run.scores("evaluate", model, test),
        "with": run.scores("evaluate", model, test, "--kb", run.knowledge_base(knowledge)),
    }


def files(run, domain):
    return split(run, domain, "train"), split(run, domain, "test")


def lookup(run, domain):
    return without_and_with(run, *files(run, domain), definitions(run))


def private_names(run, domain):
    respelt = (with_private_names(run, path) for path in (*files(run, domain), definitions(run)))
    return without_and_with(run, *respelt)


def irrelevant(run, domain):
    return without_and_with(run, *files(run, domain), corpus(run, "news"))


JOBS = {
    "lookup": arms(lookup, DOMAINS),
    "private-names": arms(private_names, DOMAINS),
    "irrelevant-kb": arms(irrelevant, ["music"]),
}
