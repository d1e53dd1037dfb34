"""Link scores. A predicted link is right when its first id is among the gold's for the same span."""

from typing import Any

from spanlore.core.document import Document
from spanlore.scoring.counts import Counts


class LinkScores:
    """Precision and recall count links, so they also fall with every span that is missed or spurious.

    `accuracy` is of the linker alone: over the gold's spans that were found, where "in no list" can be right too.
    """

    def __init__(self) -> None:
        self._counts, self._found, self._right = Counts(), 0, 0

    def add(self, gold: Document, predicted: Document) -> None:
        expected = {entity.span: entity.links for entity in gold.entities or ()}
        self._counts.gold += sum(map(bool, expected.values()))
        for span, links in {entity.span: entity.links for entity in predicted.entities or ()}.items():
            wanted = expected.get(span, ())
            if wanted is None:
                continue
            right = links[0] in wanted if links else not wanted
            self._counts.predicted += bool(links)
            self._counts.correct += bool(links) and right
            self._found += span in expected
            self._right += span in expected and right

    def as_data(self) -> dict[str, Any]:
        return self._counts.as_data() | {"accuracy": self._right / max(1, self._found), "found": self._found}
