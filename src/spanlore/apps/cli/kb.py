from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import spanlore
from spanlore.apps.cli.reading import Reading, with_reading
from spanlore.apps.cli.shared import print_record, tell, tell_notices
from spanlore.report.printable import printable

app = Typer(
    no_args_is_help=True, help="Keep a knowledge base: your documents and terms, to look names up in."
)

Base = Annotated[Path, Argument(metavar="KB", help="The knowledge base's file.")]
Paths = Annotated[list[Path], Argument(metavar="PATH...", help="Files or folders.")]
Column = Annotated[str | None, Option(help="That column's heading in a term list, if it is not recognised.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


@app.command()
@with_reading
def add(
    kb: Base,
    paths: Paths,
    terms: Annotated[
        bool, Option("--terms", help="The files are term lists: tables, or a name a line.")
    ] = False,
    label: Annotated[str | None, Option(help="The entity label of terms that have none.")] = None,
    id_column: Annotated[str | None, Option(help="The heading of the ids of terms or documents.")] = None,
    name_column: Column = None,
    synonyms_column: Annotated[
        list[str] | None, Option(help="A heading of synonyms; may be repeated.")
    ] = None,
    label_column: Column = None,
    description_column: Column = None,
    separator: Annotated[str | None, Option(help="What stands between the synonyms in a cell.")] = None,
    *,
    reading: Reading,
) -> None:
    """Add documents or term lists.

    Unchanged files are skipped, and changed ones replaced.
    """
    headings = (terms and id_column, name_column, synonyms_column, label_column, description_column)
    roles = zip(("id", "name", "synonyms", "label", "description"), headings, strict=True)
    base, columns = spanlore.KnowledgeBase(kb), {role: heading for role, heading in roles if heading}
    changes = base.add(
        *paths,
        **reading,
        id_column=None if terms else id_column,
        terms=terms,
        label=label,
        columns=columns,
        separator=separator,
    )
    tell_notices(changes.notices)
    tell(f"Files: {changes.added} added, {changes.replaced} replaced, {changes.unchanged} unchanged.")
    if terms:
        tell(f"{kb} now holds {_terms_in(base.info())}.")


@app.command()
def remove(kb: Base, paths: Paths) -> None:
    """Erase documents or term lists from the base.

    The files themselves are left alone.
    """
    tell(f"Files: {spanlore.KnowledgeBase(kb).remove(*paths)} removed.")


@app.command()
def search(
    kb: Base,
    query: Annotated[list[str], Argument(metavar="QUERY", help="Words, taken literally.")],
    limit: Annotated[int, Option(help="The most passages to print.")] = 10,
    encoder: Annotated[str | None, Option(help="Rank passages by meaning, with this encoder.")] = None,
    dense: Annotated[bool, Option("--dense", help="Search the index that `kb index` built.")] = False,
    as_json: AsJson = False,
) -> None:
    """Print the terms and passages that match a query, the best first."""
    passages = spanlore.KnowledgeBase(kb).search(" ".join(query), limit, encoder=encoder, dense=dense)
    for passage in passages:
        if as_json:
            print_record({"source": passage.source, "text": passage.text})
        else:
            print(printable(f"{passage.source}\n  {' '.join(passage.text.split())}\n"))
    if not passages:
        tell("No passage matches.")


@app.command()
def info(kb: Base, as_json: AsJson = False) -> None:
    """Print what the knowledge base holds."""
    facts = spanlore.KnowledgeBase(kb).info()
    if as_json:
        print_record(facts)
        return
    print(
        f"{len(facts['files'])} files, {facts['passages']} passages ({facts['labelled_passages']} labelled), "
        f"{facts['bytes'] / 1e6:.1f} MB, format version {facts['format_version']}"
    )
    if facts["terms"]:
        print(printable(_terms_in(facts)))
    for file in facts["files"]:
        count, kind = (file["terms"], " (terms)") if file["terms"] else (file["passages"], "")
        print(printable(f"{count:>9}  {file['name']}{kind}"))
    for name in facts["unfinished_files"]:
        print(printable(f"Unfinished, and not searched until it is added again: {name}"))


@app.command()
def index(kb: Base, encoder: Annotated[str, Option(help="A Hugging Face name or a folder.")]) -> None:
    """Build the index for the tagger's dense search. The same command resumes or updates it."""
    tell(f"Passages indexed: {spanlore.KnowledgeBase(kb).index(encoder)}.")


def _terms_in(facts: dict[str, Any]) -> str:
    labels = [f"{label or 'no label'} {count}" for label, count in facts["term_labels"].items()]
    shown = ", ".join(labels[:10]) + ", ..." * (len(labels) > 10)
    return f"{facts['terms']} terms with {facts['term_names']} names ({shown})"
