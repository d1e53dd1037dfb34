"""What a knowledge base adds to the default method."""

from benchmarks.inputs import DOMAINS, corpus, definitions, split, with_private_names
from benchmarks.models import by_recipe
from benchmarks.runner import arms


def lookup(run, domain):
    """The recipe's model, with its definitions and without them."""
    model, test = by_recipe(run, domain), split(run, domain, "test")
    return {
        "without": run.scores("evaluate", model, test, "--no-kb"),
        "with": run.scores("evaluate", model, test),
    }


def irrelevant(run, domain):
    """A model that has learnt to believe what it reads, given news in place of its definitions."""
    news = run.knowledge_base(corpus(run, "news"))
    return run.scores("evaluate", by_recipe(run, domain), split(run, domain, "test"), "--kb", news)


def private_names(run, domain):
    """Two plain models, since one that is given a knowledge base learns to read it."""
    files = split(run, domain, "train"), split(run, domain, "test"), definitions(run)
    train, test, knowledge = (with_private_names(run, path) for path in files)
    kb = run.knowledge_base(knowledge)
    return {
        "without": run.scores("evaluate", run.train(train), test),
        "with": run.scores("evaluate", run.train(train, "--kb", kb), test),
    }


JOBS = {
    "lookup": arms(lookup, DOMAINS),
    "irrelevant-kb": arms(irrelevant, ["music"]),
    "private-names": arms(private_names, DOMAINS),
}
