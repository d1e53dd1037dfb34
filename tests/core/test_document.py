from dataclasses import fields

from hypothesis import given
from hypothesis import strategies as st

from spanlore.core.document import LAYERS, Document, Entity, Field, Record, Relation, Span
from spanlore.core.groups import merged_groups

ADA, ORVO, SHE, IT = Span(0, 3), Span(11, 15), Span(17, 20), Span(26, 28)
MEMO = Document(
    "Ada joined Orvo. She runs it.",
    entities=[Entity(*ADA, "PER", score=0.5), Entity(*ORVO, "ORG")],
    relations=[Relation(ADA, ORVO, "joined"), Relation(SHE, ORVO, "runs")],
    clusters=[[ADA, SHE], [ORVO, IT]],
    records=[Record("hire", Span(4, 10), (Field("who", *ADA), Field("where", *ORVO)))],
)


def test_every_layer_is_a_field_and_may_be_missing():
    assert LAYERS.keys() <= {field.name for field in fields(Document)}
    assert MEMO.layers().keys() == LAYERS.keys()
    assert MEMO.unannotated().mapped(lambda span: span).sliced([ADA])[0].layers() == {}


def test_all_layers_move_with_the_text():
    moved = MEMO.mapped(lambda span: span.shifted(4), text="So: " + MEMO.text)
    assert [moved.text[slice(*span)] for span in moved.spans()] == [
        MEMO.text[slice(*span)] for span in MEMO.spans()
    ]
    assert moved.entities[0].score == 0.5
    assert moved.sliced([Span(4, len(moved.text))]) == [MEMO]


def test_a_span_that_goes_takes_its_relations_along_and_leaves_its_cluster():
    rest = MEMO.mapped(lambda span: None if span == ADA else span)
    assert rest.layers() == {
        "entities": (Entity(*ORVO, "ORG"),),
        "relations": (Relation(SHE, ORVO, "runs"),),
        "clusters": ((SHE,), (ORVO, IT)),
        "records": (Record("hire", Span(4, 10), (Field("where", *ORVO),)),),
    }
    assert rest.records[0].annotated_roles == ("where",)


def test_a_slice_has_what_lies_wholly_inside_it():
    first, second = MEMO.sliced([Span(1, 16), Span(17, 29)])
    assert [entity.text for entity in first.entities] == ["Orvo"]
    assert (second.text, second.entities, second.relations) == ("She runs it.", (), ())
    assert second.clusters == (((0, 3),), ((9, 11),))


@given(st.lists(st.lists(st.integers(0, 12), max_size=3), max_size=10))
def test_groups_that_share_a_member_become_one(groups):
    expected = []
    for group in map(set, filter(None, groups)):
        touched = [other for other in expected if other & group]
        expected = [other for other in expected if other not in touched] + [group.union(*touched)]
    assert sorted(map(sorted, merged_groups(groups))) == sorted(map(sorted, expected))
