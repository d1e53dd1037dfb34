from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spanlore
from spanlore.apps.cli.reading import Reading, with_reading
from spanlore.apps.cli.shared import (
    Kb,
    LookupBudget,
    NoKb,
    SpellingOnly,
    chosen_kb,
    tell,
    tell_notices,
)
from spanlore.core.errors import needs


@with_reading
def serve(
    model: Annotated[
        Path | None, Argument(metavar="[MODEL]", help="Without one, the page labels from scratch.")
    ] = None,
    kb: Kb = None,
    no_kb: NoKb = False,
    lookup_budget: LookupBudget = None,
    spelling_only: SpellingOnly = False,
    queue: Annotated[Path | None, Option(help="Documents to review, as from `suggest` or `draft`.")] = None,
    reviews: Annotated[Path, Option(help="The file of the workbench's documents and labels.")] = Path(
        "reviews.sqlite"
    ),
    config: Annotated[
        Path | None, Option(help="A TOML file of settings for the Train button.", exists=True, dir_okay=False)
    ] = None,
    host: Annotated[
        str, Option(help="The address to listen on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="The port to listen on; 0 takes a free one.")] = 8000,
    token: Annotated[
        str | None, Option(envvar="SPANLORE_TOKEN", help="A secret that every request must give.")
    ] = None,
    *,
    reading: Reading,
) -> None:
    """Serve the workbench for labelling, and a model over HTTP.

    Programs call POST /extract, and Label Studio can take the service as its ML backend.
    """
    with needs("serve"):
        from spanlore.apps import server
    with server.listening(host, port, token) as listener:
        options = {"kb": chosen_kb(kb, no_kb), "lookup_budget": lookup_budget, "spelling_only": spelling_only}
        project = server.Project(model, options, reviews, config)
        tell_notices(project.notices)
        if queue:
            waiting = spanlore.read(queue, **reading)
            project.queue(waiting, waiting.notices)
            tell_notices(waiting.notices)
        address = f"[{host}]" if ":" in host else host
        tell(
            f"Serving on http://{address}:{listener.getsockname()[1]}/ until Ctrl-C. Reviews go to {reviews}."
        )
        server.run(project, listener, token)
