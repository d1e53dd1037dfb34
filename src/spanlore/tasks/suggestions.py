"""Which unlabelled sentences are most worth labelling next."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Iterator

from spanlore.core.document import Document, Entity
from spanlore.core.errors import SpanloreError
from spanlore.core.output import PathLike
from spanlore.formats.tables.frames import texts_of
from spanlore.model.extractor import Extractor, model_of
from spanlore.model.folder import NO_MODEL
from spanlore.model.provenance import Provenance
from spanlore.text.names import name_key
from spanlore.text.splitting import sentences_in

_SHORTLIST = 20  # times the count: the pool may be any size, and memory stays flat
_LONGEST = 1000  # characters; more is a table or a list, not a sentence to label


def suggest(
    model: Extractor | PathLike | None, texts: Iterable[str | Document], count: int = 50
) -> list[Document]:
    """Sentences of `texts` with the model's annotations, the most useful first.

    A sentence is worth the doubt in its annotations. A rare label counts for more, and a name counts for less
    each time that the training examples or an earlier suggestion hold it. With no model, `texts` are drafts,
    and the doubt is their sources' disagreement.
    """
    if count < 1 or isinstance(texts, str):
        raise SpanloreError("suggest takes several texts, and a count of 1 or more.")
    source = None if model is None else model_of(model)
    provenance = source.provenance if source else Provenance()
    known = [entity for document in provenance.examples for entity in document.entities or ()]
    names, labels = Counter(name_key(e.text) for e in known), Counter(e.label for e in known)

    def worth(document: Document) -> float:
        usual = (1 + labels.total()) / max(1, len(source.inventory.labels if source else labels))

        def of(entity: Entity) -> float:
            rarity = min(3.0, math.sqrt(usual / (1 + labels[entity.label])))
            return _doubt(entity.score) * rarity / (1 + 2 * names[name_key(entity.text)])

        entities = {name_key(entity.text): entity for entity in document.entities or ()}.values()
        records = document.records or ()
        links = [_doubt(relation.score) for relation in document.relations or ()]
        links += (_doubt(field.score) for record in records for field in record.fields)
        return sum(map(of, entities)) + sum(_doubt(record.score) for record in records) + sum(links) / 2

    fresh = (s for s in _sentences(texts, drafts=source is None) if not provenance.has_seen(s.text))
    shortlist: dict[str, Document] = {}
    for document in source.annotate(fresh) if source else fresh:
        shortlist.setdefault(document.text, document)
        if len(shortlist) == 2 * _SHORTLIST * count:
            shortlist = {d.text: d for d in heapq.nlargest(_SHORTLIST * count, shortlist.values(), key=worth)}

    # A choice mostly lowers the worth of the rest, so only the best of them needs working out again.
    waiting = [(-worth(document), number, document) for number, document in enumerate(shortlist.values())]
    heapq.heapify(waiting)
    chosen: list[Document] = []
    while waiting and len(chosen) < count:
        _, number, document = heapq.heappop(waiting)
        if waiting and -worth(document) > waiting[0][0]:
            heapq.heappush(waiting, (-worth(document), number, document))
            continue
        chosen.append(document)
        names.update(name_key(entity.text) for entity in document.entities or ())
        labels.update(entity.label for entity in document.entities or ())
    return chosen


def _doubt(score: float | None) -> float:
    """Never quite 0: a model that is sure of a new name may still be wrong."""
    return 1.05 - (score or 0.0)


def _sentences(texts: Iterable[str | Document], drafts: bool) -> Iterator[Document]:
    for document in texts_of(texts):
        if drafts and document.drafted_by is None:
            raise SpanloreError(f"is no draft, so `suggest` needs a model. {NO_MODEL}", document.place)
        sentences = sentences_in(document if drafts else document.unannotated())
        yield from (sentence for sentence in sentences if len(sentence.text) <= _LONGEST)
