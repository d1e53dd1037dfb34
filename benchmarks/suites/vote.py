"""Cui et al.'s vote of three wordings on CoNLL-2003."""

import random
from dataclasses import replace
from functools import partial

import spanlore
from benchmarks.bootstrap import document_counts, paired_gain
from benchmarks.inputs import headline, saved
from benchmarks.suites.few_shot import ONE_PASS, conll_model, with_settings

NAME = "template/conll/vote"
FIRST, SECOND, TIE_BREAKER = "is-a", "type-of", "belongs-to"
PARTS = 5
FURTHER = ONE_PASS | {"learning_rate": 5e-5}
DECISION = {"margin": 3, "lead_weight": 0}  # chosen on 500 dev sentences


def trained(run, wording):
    """The model of `template/conll`. For another wording, it goes on over a part of the sentences."""
    first = conll_model(run, "template")
    if wording == FIRST:
        return first
    turn, documents = (SECOND, TIE_BREAKER).index(wording), spanlore.read(run.data / "conll2003/train.conll")
    random.Random(run.seed).shuffle(documents)
    part = saved(documents[turn::PARTS], run.work / "train.jsonl")
    seed = run.seed + 1 + turn  # for negatives that the first epoch did not draw
    return run.train(part, "--from", first, *run.config(wording=wording, **FURTHER), "--seed", seed)


def found_by(run, wording):
    return replace(run, name=f"{NAME}/{wording}").work / "found.jsonl"


def finished(run, wordings):
    for wording in wordings:
        replace(run, name=f"{NAME}/{wording}", commands=[]).result(JOBS[f"{NAME}/{wording}"])
    return [found_by(run, wording) for wording in wordings]


def extracted(run, wording, texts, output):
    model = with_settings(run, trained(run, wording), **DECISION)
    run.spanlore("extract", model, texts, "-o", output, "--overwrite")
    return output


def voter(run, wording):
    test = run.data / "conll2003/test.conll"
    return headline(run.scores("score", test, extracted(run, wording, test, found_by(run, wording))))


def tie_breaker(run):
    """Where two of three agree, the third has no say. So it reads only the disputed sentences."""
    test = spanlore.read(run.data / "conll2003/test.conll")
    first, second = map(spanlore.read, finished(run, (FIRST, SECOND)))
    disputed = [row for row in range(len(test)) if set(first[row].entities) != set(second[row].entities)]
    texts = saved([test[row] for row in disputed], run.work / "disputed.jsonl")
    answers = extracted(run, TIE_BREAKER, texts, run.work / "answers.jsonl")
    at_row = dict(zip(disputed, spanlore.read(answers), strict=True))
    saved([at_row.get(row, agreed) for row, agreed in enumerate(first)], found_by(run, TIE_BREAKER))
    return {"sentences": len(test), "disputed": len(disputed)} | headline(run.scores("score", texts, answers))


def vote(run):
    test, (first, second, third) = (
        run.data / "conll2003/test.conll",
        finished(run, (FIRST, SECOND, TIE_BREAKER)),
    )
    voted, ceiling = run.work / "vote.jsonl", run.work / "ceiling.jsonl"
    run.spanlore("vote", first, second, third, "-o", voted, "--overwrite")
    run.spanlore("vote", first, second, test, "-o", ceiling, "--overwrite")
    gains = {
        wording: paired_gain([(document_counts(test, alone), document_counts(test, voted))])
        for wording, alone in ((FIRST, first), (SECOND, second))
    }
    return headline(run.scores("score", test, voted)) | {
        "gain over": gains,
        "with a perfect tie-breaker": headline(run.scores("score", test, ceiling)),
    }


JOBS = {
    **{f"{NAME}/{wording}": partial(voter, wording=wording) for wording in (FIRST, SECOND)},
    f"{NAME}/{TIE_BREAKER}": tie_breaker,
    NAME: vote,
}
