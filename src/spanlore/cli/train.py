from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spanlore
from spanlore.cli.shared import Format, Overwrite, tell


def train(
    data: Annotated[Path, Argument(metavar="TRAIN", help="Labelled documents: a file or a folder.")],
    output: Annotated[Path, Option("--output", "-o", help="The model folder to write.")],
    dev: Annotated[Path | None, Option(help="Labelled documents by which to keep the best weights.")] = None,
    encoder: Annotated[
        str | None, Option(help="A Hugging Face name or a folder. Default: roberta-base.")
    ] = None,
    epochs: Annotated[int | None, Option(help="Default: follows from the amount of data.")] = None,
    seed: Annotated[int | None, Option(help="Default: 0.")] = None,
    config: Annotated[Path | None, Option(help="A TOML file of further settings.")] = None,
    format: Format = None,
    overwrite: Overwrite = False,
) -> None:
    """Train a model. If it is stopped, the same command resumes."""
    documents = spanlore.read(data, format)
    dev_documents = spanlore.read(dev, format) if dev else None
    try:
        model = spanlore.train(
            documents,
            dev=dev_documents,
            output=output,
            overwrite=overwrite,
            config=config,
            encoder=encoder,
            epochs=epochs,
            seed=seed,
        )
    except KeyboardInterrupt:
        tell("Stopped. Run the same command to resume.")
        raise
    tell(f"Saved {output}, with the labels {', '.join(model.labels)}.")
