"""What a knowledge base adds to the default method."""

from benchmarks.inputs import corpus, definitions, split, with_private_names
from benchmarks.runner import arms

DOMAINS = ("ai", "music")


def without_and_with(run, train, test, knowledge):
    """A model for each, since one that is given a knowledge base learns to read it."""
    kb = run.knowledge_base(knowledge)
    return {
        "without": run.scores("evaluate", run.train(train), test),
        "with": run.scores("evaluate", run.train(train, "--kb", kb), test),
    }


def files(run, domain):
    return split(run, domain, "train"), split(run, domain, "test"), definitions(run)


def lookup(run, domain):
    return without_and_with(run, *files(run, domain))


def private_names(run, domain):
    return without_and_with(run, *(with_private_names(run, path) for path in files(run, domain)))


def irrelevant(run, domain):
    """A model that has learnt to believe what it reads, given news in place of its own knowledge base."""
    train, test, knowledge = files(run, domain)
    model = run.train(train, "--kb", run.knowledge_base(knowledge))
    return {
        "without": run.scores("evaluate", model, test, "--no-kb"),
        "with": run.scores("evaluate", model, test, "--kb", run.knowledge_base(corpus(run, "news"))),
    }


JOBS = {
    "lookup": arms(lookup, DOMAINS),
    "private-names": arms(private_names, DOMAINS),
    "irrelevant-kb": arms(irrelevant, ["music"]),
}
