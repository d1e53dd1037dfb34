"""`nlp.add_pipe("spanlore", config={"model": ...})`.

spaCy imports this module for every pipeline, so it imports nothing heavy until a component is made.
"""

from collections.abc import Iterable, Iterator
from itertools import tee

from spacy.language import Language
from spacy.tokens import Doc

import spanlore


class Component:
    """Sets `doc.ents`, all entities in `doc.spans["sc"]`, and the whole result in `doc.user_data["spanlore"]`.

    Each record is `doc.spans["record_N"]`: its fields, labelled by role, with its own keys as the group's `attrs`.
    """

    def __init__(self, model: "spanlore.Extractor", min_score: float) -> None:
        self._model, self._min_score = model, min_score

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, stream: Iterable[Doc], batch_size: int = 128) -> Iterator[Doc]:
        from spanlore.formats.jsonl import to_record
        from spanlore.formats.labelled.docbin import annotate

        docs, sources = tee(stream)
        found = self._model.extract_many((doc.text for doc in sources), min_score=self._min_score)
        for doc, document in zip(docs, found, strict=True):
            annotate(doc, document)
            doc.user_data["spanlore"] = result = to_record(document)
            for number, record in enumerate(result.get("records", ()), start=1):
                doc.spans[name := f"record_{number}"] = [
                    doc.char_span(f["start"], f["end"], f["role"], alignment_mode="expand")
                    for f in record["fields"]
                ]
                doc.spans[name].attrs.update(record)
            yield doc


@Language.factory(  # type: ignore[untyped-decorator]
    "spanlore", assigns=["doc.ents", "doc.spans"], default_config={"kb": None, "min_score": 0.0}
)
def make_component(nlp: Language, name: str, model: str, kb: str | None, min_score: float) -> Component:
    return Component(spanlore.load(model, kb=kb), min_score)
