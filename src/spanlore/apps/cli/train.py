from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import spanlore
from spanlore import Document
from spanlore.apps.cli.reading import Reading, documents_in, with_reading
from spanlore.apps.cli.shared import (
    AnnotatedLabels,
    Labels,
    ModelOutput,
    Overwrite,
    SpellingOnly,
    print_tables,
    tell,
    tell_saved,
)


@with_reading
def train(
    context: Context,
    output: ModelOutput,
    data: Annotated[
        list[Path] | None, Argument(metavar="DATA...", help="Labelled documents: files or folders.")
    ] = None,
    dev: Annotated[
        Path | None, Option(help="Held-out labelled documents, to choose weights and calibrate by.")
    ] = None,
    drafts: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Drafts to learn from, with or without DATA; may be repeated."),
    ] = None,
    folds: Annotated[
        int | None, Option(help="For train without --dev: measure and calibrate on this many folds.")
    ] = None,
    sample: Annotated[int | None, Option(help="Learn from this many documents, drawn at random.")] = None,
    kb: Annotated[
        Path | None, Option(help="A knowledge base of documents and terms, to look names up in.")
    ] = None,
    spelling_only: SpellingOnly = False,
    method: Annotated[str | None, Option(help="span (the default), tagger or template.")] = None,
    preset: Annotated[
        str | None,
        Option(help="accurate, or a paper's recipe: span-sampling, self-adaptive, realm-ner, template-ner."),
    ] = None,
    encoder: Annotated[str | None, Option(help="A Hugging Face name or a folder [roberta-base].")] = None,
    start_from: Annotated[Path | None, Option("--from", help="A model or a base to start from.")] = None,
    keep_labels: Annotated[bool, Option("--keep-labels", help="Also give the labels of --from.")] = False,
    keep_all: Annotated[
        bool,
        Option(
            "--keep-all",
            help="Keep the labels, settings, knowledge base, examples and corrections of --from.",
        ),
    ] = False,
    labels: Labels = None,
    epochs: Annotated[
        int | None, Option(help="Passes over the data. By default, fewer for more data.")
    ] = None,
    seed: Annotated[int | None, Option(help="The random seed [0].")] = None,
    config: Annotated[Path | None, Option(help="A TOML file of further settings.")] = None,
    annotated: AnnotatedLabels = None,
    overwrite: Overwrite = False,
    *,
    reading: Reading,
) -> None:
    """Serves `train` and `pretrain`, which have the same options."""
    corpora: list[list[Document]] = [
        spanlore.read(path, annotated=annotated, **reading) for path in data or ()
    ]
    if context.info_name == "train" and corpora:  # one label set, where `pretrain` has one a corpus
        corpora = [[document for corpus in corpora for document in corpus]]
    learn = spanlore.train if context.info_name == "train" else spanlore.pretrain
    try:
        model = learn(
            *corpora,
            dev=spanlore.read(dev, **reading) if dev else None,
            drafts=list(documents_in(drafts, None, encoding=reading["encoding"])) if drafts else None,
            folds=folds,
            sample=sample,
            keep_labels=keep_labels,
            keep_all=keep_all,
            kb=kb,
            method=method,
            preset=preset,
            start_from=start_from,
            output=output,
            overwrite=overwrite,
            config=config,
            encoder=encoder,
            labels=labels,
            sentence_encoder="" if spelling_only else None,
            epochs=epochs,
            seed=seed,
        )
    except KeyboardInterrupt:
        tell("Stopped. Run the same command to resume.")
        raise
    if folds:
        print_tables(model.measurements["cross_validation"])
    remedy = "More held-out data" if dev or folds else "--dev or --folds"
    tell_saved(model, output, remedy if context.info_name == "train" else None)
