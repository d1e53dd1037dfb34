"""The bases and models that several jobs start from."""

from benchmarks.inputs import definitions, sample, split

SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
SMALL_RATE = 2e-4  # the default suits a base-size encoder
RECIPE_DEV_SENTENCES = 100
QUICK = ("--sample", 6000)
# Documents drawn from each corpus: about 780,000 words in all.
MIXTURE = {
    "pretraining/few-nerd-17-types.conll": 8000,
    "pretraining/few-nerd-36-types.conll": 15000,
    "open-types/multiconer2.jsonl.xz": 4000,
    "open-types/pile-ner.jsonl.xz": 700,
}


def on_small_encoder(run, **settings):
    return "--encoder", SMALL_ENCODER, *run.config(learning_rate=SMALL_RATE, **settings)


def few_nerd_base(run, *options):
    return run.model("pretrain", *sorted((run.data / "pretraining").glob("*.conll")), *options)


def recipe_base(run, sentences=12_000, *options):
    """The README's: pre-trained on Few-NERD, with the definitions to read."""
    return few_nerd_base(run, "--sample", sentences, "--kb", run.knowledge_base(definitions(run)), *options)


def by_recipe(run, domain):
    kb, dev = (
        run.knowledge_base(definitions(run)),
        sample(run, split(run, domain, "dev"), RECIPE_DEV_SENTENCES),
    )
    return run.train(split(run, domain, "train"), "--from", recipe_base(run), "--kb", kb, "--dev", dev)


def mixture(run):
    return [sample(run, run.data / name, count) for name, count in MIXTURE.items()]


def starting_from(run, start):
    """The options of `train` for a `plain` model, or for one from the recipe's `base`."""
    return ("--from", recipe_base(run)) if start == "base" else ()


def trained(run, start, data_set):
    return run.train(split(run, data_set, "train"), *starting_from(run, start))
