"""What `distill` gives in speed, and what it costs in F1 and in time."""

import json

import spanlore
from benchmarks.inputs import CONLL_SENTENCES, corpus, sample, split
from benchmarks.jobs.speed import int8
from benchmarks.jobs.terms import ncbi, training_abstracts
from benchmarks.models import on_small_encoder
from benchmarks.runner import arms

UNLABELLED_SENTENCES, SCIERC_ABSTRACTS, ACL_ABSTRACTS = 10_000, 50, 2000


def compared(run, training, kb, test, *options):
    teacher = run.train(*training)
    seconds = {"teacher": run.commands[-1]["cpu_seconds"]}
    student = run.model("distill", teacher, "--kb", kb, *options)
    seconds["student"] = run.commands[-1]["cpu_seconds"]
    contenders = f"teacher={int8(run, teacher)}", f"student={student}"
    outcome = run.python("benchmarks.scripts.side_by_side", test, *contenders)
    result = json.loads(outcome["stdout"])
    return {name: row | {"CPU seconds to make": seconds[name]} for name, row in result.items()}


def unlabelled_conll(run):
    """Training sentences, without their labels."""

    def write(target):
        drawn = spanlore.read(sample(run, run.data / "conll2003/train.conll", UNLABELLED_SENTENCES))
        spanlore.write((spanlore.Document(document.text) for document in drawn), target, overwrite=True)

    return run.shared_file("unlabelled-conll.jsonl", write)


def crossner(run, domain, *options):
    kb = run.knowledge_base(corpus(run, domain))
    return compared(run, [split(run, domain, "train")], kb, split(run, domain, "test"), *options)


def with_option(run, domain, option):
    name, value = option.split("-")
    return crossner(run, domain, f"--{name}", run.size(int(value)))


def conll_sentences(run):
    return sample(run, run.data / "conll2003/train.conll", run.size(CONLL_SENTENCES["train"]))


def conll(run):
    return compared(
        run, [conll_sentences(run)], run.knowledge_base(unlabelled_conll(run)), split(run, "conll", "test")
    )


def relations(run):
    train = sample(run, run.data / "scierc/train.jsonl", SCIERC_ABSTRACTS)
    kb = run.knowledge_base(sample(run, run.data / "corpora/acl-abstracts.jsonl.xz", ACL_ABSTRACTS))
    return compared(run, [train, *on_small_encoder(run)], kb, run.data / "scierc/test.jsonl")


def terms(run):
    checked, unlabelled = training_abstracts(run)
    kb = run.work / "terms-and-text.kb"
    run.spanlore("kb", "add", kb, run.data / "linking/ncbi-disease/terms.jsonl.xz", "--terms")
    run.spanlore("kb", "add", kb, unlabelled)
    training = [checked, *on_small_encoder(run), "--kb", kb, "--spelling-only"]
    return compared(run, training, kb, ncbi(run, "test"))


JOBS = {
    "small-models": arms(crossner, ("music", "ai"))
    | {"conll": conll, "relations": relations, "terms": terms}
    | arms(with_option, ["music"], ("layers-4", "layers-6", "sentences-5000"))
}
