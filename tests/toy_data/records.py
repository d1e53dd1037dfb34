import spanlore
from spanlore import Document, Entity, Field, Record, Relation, Span


def write(data):
    fields = (Field("effect", 0, 6), Field("drug", 16, 23))
    records = [Record("event", Span(7, 12), fields, attributes={"negated": True})]
    cases = [Document(f"Tremor began on aspirin in week {week}.", week, records=records) for week in range(4)]
    entities = [Entity(0, 6, "effect"), Entity(16, 23, "drug")]
    relations = [Relation(entities[1].span, entities[0].span, "causes")]
    procedures = [Document(case.text, case.id, entities, relations, records=records) for case in cases]
    for name, documents in (("phee", cases), ("synthesis", procedures)):
        (folder := data / "records" / name).mkdir(parents=True)
        for part in ("train", "test"):
            spanlore.write(documents, folder / f"{part}.jsonl.xz")
