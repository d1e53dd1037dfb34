"""What a rescorer is, and what it is built from."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from spanlore.backends.network import Network
from spanlore.knowledge.sources import Knowledge
from spanlore.methods.span.decoding import Findings
from spanlore.methods.span.prompts import Prompts
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.text.windows import Windower

# It changes the `scored` spans of a batch, and may add `evidence`.
Rescorer = Callable[[Sequence[Findings]], None]


class Context(NamedTuple):
    network: Network
    windows: Windower
    settings: SpanSettings
    inventory: SpanInventory
    knowledge: Knowledge | None
    prompts: Prompts | None
