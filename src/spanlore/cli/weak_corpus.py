from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spanlore
from spanlore import Notices, SpanloreError
from spanlore.cli.shared import Overwrite, tell_notices


def weak_corpus(
    dump: Annotated[Path, Argument(metavar="DUMP", help="A Wikipedia pages-articles XML dump.")],
    types: Annotated[Path, Argument(metavar="TYPES", help="DBpedia's instance types, as N-Triples.")],
    output: Annotated[Path, Option("--output", "-o", help="A .jsonl or .conll file.")],
    overwrite: Overwrite = False,
) -> None:
    """Label Wikipedia's links with DBpedia's types, as a corpus for `pretrain`."""
    try:
        from spanlore.formats.wikipedia import weak_sentences
    except ModuleNotFoundError as error:
        raise SpanloreError(
            f'this needs {error.name}. In the project\'s folder: pip install ".[wikipedia]"'
        ) from None
    notices = Notices()
    lost = spanlore.write(weak_sentences(dump, types, notices), output, overwrite=overwrite)
    tell_notices(notices, lost)
