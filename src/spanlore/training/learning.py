"""From labelled documents to an extractor."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spanlore import formats
from spanlore.core.errors import Notices
from spanlore.model.compiling import compiled
from spanlore.model.extractor import Extractor
from spanlore.training.fitting import fit, say
from spanlore.training.folds import cross_validate
from spanlore.training.loop import is_main_process
from spanlore.training.plan import Options, planned
from spanlore.training.run_files import remove_run_files


def train(documents: formats.Source | None = None, **options: Any) -> Extractor:
    """Train on labelled documents, or on the file that holds them. All options are keywords:

    - `dev`: labelled documents; the weights that score best on them are kept, and scores are calibrated.
    - `folds`: without `dev`, measure and calibrate by cross-validation.
    - `drafts`: documents whose labels are incomplete and partly wrong, to learn from first, or alone.
    - `sample`: learn from this many of the documents, drawn at random.
    - `kb`: a `KnowledgeBase` or its path, to look names up in.
    - `method`, `preset`: "span", "tagger" or "template", and "accurate" or a paper's recipe.
    - `labels`: a file or mapping of label words.
    - `start_from`: a model or its folder, to start from. With `keep_labels`, its labels are given too. With
      `keep_all` so are its settings, knowledge base, examples and corrections, and `documents` may be left out.
    - `output`, `overwrite`: where to save the model. The same call then resumes a run that was stopped.
    - `progress`: `False` prints nothing.
    - `config`: a TOML file of settings. Any other keyword (`encoder`, `epochs`, `seed`, ...) is a setting.
    """
    return _learn([] if documents is None else [documents], Options.of(options), pretraining=False)


def pretrain(*corpora: formats.Source, **options: Any) -> Extractor:
    """Train a model for others to start from, with the options of `train`.

    Each corpus may have its own labels. The tagger learns to read passages from the corpora themselves.
    """
    return _learn(corpora, Options.of(options), pretraining=True)


def _learn(sources: Sequence[formats.Source], options: Options, pretraining: bool) -> Extractor:
    plan = planned(sources, options, pretraining, notices := Notices())
    validated = None if options.folds is None else cross_validate(plan, options.folds, notices)
    trained = fit(plan, notices)
    if validated:
        scores, calibration = validated
        trained = replace(
            trained, calibration=trained.calibration | calibration, measurements={"cross_validation": scores}
        )
    if is_main_process():
        trained = compiled(trained, slower := Notices(), plan.dev or [own.document for own in plan.drafts])
        for notice in slower:
            say(plan, str(notice))
        notices.extend(slower)
    model = Extractor(trained, notices)
    if plan.output and is_main_process():
        model.save(plan.output, overwrite=options.overwrite)
        remove_run_files(plan.output)
    return model
