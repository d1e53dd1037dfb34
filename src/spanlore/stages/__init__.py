"""Documents in, documents out: what follows a prediction."""

from collections.abc import Callable

from spanlore.core.document import Document

Stage = Callable[[Document], Document]
