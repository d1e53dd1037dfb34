"""The bases and models that several jobs start from."""

from benchmarks.inputs import definitions, sample, split

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL_RATE = 2e-4  # the default suits a base-size encoder
RECIPE_DEV_SENTENCES = 100
QUICK = ("--sample", 6000)


def on_small_encoder(run, **settings):
    return "--encoder", SMALL_ENCODER, *run.config(learning_rate=SMALL_RATE, **settings)


def few_nerd_base(run, *options):
    return run.model("pretrain", *sorted((run.data / "pretraining").glob("*.conll")), *options)


def recipe_base(run):
    """The README's: pre-trained on Few-NERD, with the definitions to read."""
    return few_nerd_base(run, "--sample", 12_000, "--kb", run.knowledge_base(definitions(run)))


def by_recipe(run, domain):
    kb, dev = (
        run.knowledge_base(definitions(run)),
        sample(run, split(run, domain, "dev"), RECIPE_DEV_SENTENCES),
    )
    return run.train(split(run, domain, "train"), "--from", recipe_base(run), "--kb", kb, "--dev", dev)


def trained(run, data_set):
    return run.train(split(run, data_set, "train"))
