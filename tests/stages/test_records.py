"""What follows a prediction of records, and what is done with them, without a network."""

from dataclasses import replace

import spanlore
from spanlore import Document, Entity, Field, Notices, Record, Span
from spanlore.methods.settings import TrainingSettings
from spanlore.report.terminal import highlighted
from spanlore.stages.attributes import Attributes
from spanlore.stages.corrections import Corrections
from spanlore.stages.edits import with_entities
from spanlore.stages.taught_text import masked
from spanlore.text.cues import Cues
from spanlore.training.attributes import learnt_attributes

TEXT = "Tremor began on tacrolimus, and rash followed aspirin. It took 5 mg."


def event(anchor, text=TEXT, label="reaction", roles=None, marks=(), **fields):
    def at(words):
        return Span(text.index(words), text.index(words) + len(words))

    filled = tuple(Field(role, *at(words)) for role, words in fields.items())
    return Record(label, at(anchor), filled, attributes=dict(marks), annotated_roles=roles)


TREMOR = event("began", effect="Tremor", drug="tacrolimus")
RASH = event("followed", effect="rash", drug="aspirin")


def corrected(taught, predicted, text=TEXT, **options):
    stage = Corrections([Document(TEXT, records=taught, **options)], overlap=False)
    return stage(Document(text, records=predicted)).records


def test_a_taught_sentence_has_its_records_wherever_it_stands():
    text = "Fever rose.  Tremor began  on tacrolimus, and rash followed aspirin."
    fever, wrong = event("rose", text, effect="Fever"), event("followed", text, effect="aspirin")
    found = corrected([TREMOR], [fever, wrong], text)
    assert found == (fever, event("began", text, effect="Tremor", drug="tacrolimus"))
    assert found[1].score == 1


def test_a_correction_leaves_what_it_is_silent_on():
    assert corrected(None, [RASH], entities=[]) == (RASH,)
    assert corrected([TREMOR], [RASH], partial_records=True) == (TREMOR, RASH)
    assert corrected([], [RASH], annotated_record_labels=["other"]) == (RASH,)
    drug_alone = event("began", roles=("drug",), drug="tacrolimus")
    assert corrected([drug_alone], [event("began", effect="Tremor", drug="aspirin")]) == (TREMOR,)


def test_a_record_over_two_sentences_is_taught_only_where_both_stand():
    long = event("began", effect="Tremor", dose="5 mg")
    assert corrected([long], [TREMOR, RASH]) == (long,)
    assert corrected([long], [TREMOR], TEXT[: TEXT.index(" It")]) == (TREMOR,)


def test_a_masked_correction_holds_neither_words_nor_values():
    dose = replace(event("took", dose="5 mg").fields[0], value={"amount": 5, "unit": "mg"})
    hidden = masked(Document(TEXT, records=[replace(TREMOR, fields=(*TREMOR.fields, dose))]))
    assert not any(word in repr(hidden) for word in ("Tremor", "tacrolimus", "mg"))


def test_deleting_or_moving_an_entity_leaves_a_field_at_its_place():
    document = Document(TEXT, entities=[Entity(0, 6, "sign"), Entity(16, 26, "drug")], records=[TREMOR])
    assert with_entities(document, [Entity(13, 26, "drug")]).records == (TREMOR,)


def test_cues_mark_a_record_by_any_of_its_spans():
    text = "No tremor was seen on tacrolimus. Rash followed aspirin."
    records = [
        event("seen", text, effect="tremor", drug="tacrolimus"),
        event("followed", text, effect="Rash"),
    ]
    marked = Attributes(Cues())(Document(text, records=records))
    assert [record.attributes for record in marked.records] == [{"negated": True}, {}]


def test_a_records_attribute_is_learnt_and_scored():
    def report(drug, adverb):
        text = f"Tremor {adverb} followed {drug}."
        marks = {"severe": adverb == "badly"}
        return Document(text, records=[event("followed", text, marks=marks, effect="Tremor", drug=drug)])

    gold = [report(f"drug{n}", adverb) for n in range(12) for adverb in ("badly", "mildly")]
    stage = Attributes(Cues(), learnt_attributes(gold, TrainingSettings(), (), Notices()))
    # On another anchor, and still the same record.
    found = [stage(replace(d, records=[replace(d.records[0], attributes={})])) for d in gold]
    found = [replace(d, records=[replace(d.records[0], anchor=Span(0, 6))]) for d in found]
    assert spanlore.score(gold, found)["attributes"]["labels"]["severe (records)"]["f1"] == 1


def test_a_vote_joins_records_that_are_alike():
    other = event("Tremor", marks={"negated": True}, effect="Tremor", drug="5 mg")
    voters = [[TREMOR, RASH], [other], [TREMOR]]
    (result,) = spanlore.vote(*([Document(TEXT, records=records)] for records in voters))
    assert (result.records, result.entities, result.records[0].attributes) == ((TREMOR,), None, {})
    assert [field.score for field in result.records[0].fields] == [1, 2 / 3]


def test_check_counts_records_and_finds_roles_that_may_be_one(tmp_path):
    records = [TREMOR, event("followed", Effect="rash", drug="aspir")]
    spanlore.write([Document(TEXT, records=records)], tmp_path / "data.jsonl")
    report = spanlore.check(tmp_path / "data.jsonl")
    assert (report["annotated"], report["records"], report["roles"]["drug"]) == (1, {"reaction": 2}, 2)
    assert {"similar-labels", "misaligned"} <= {finding["kind"] for finding in report["findings"]}


def test_the_terminal_and_the_page_show_each_field(tmp_path):
    gold = Document(TEXT, records=[TREMOR, replace(RASH, label="<b>")])
    assert "\n  reaction: began\n    effect: Tremor\n    drug: tacrolimus" in highlighted(gold).plain
    found = Document(TEXT, records=[event("began", effect="Tremor", drug="aspirin")])
    spanlore.score([gold], [found], report=tmp_path / "errors.html")
    page = (tmp_path / "errors.html").read_text()
    assert ("wrong fields" in page, page.count('class="differs"'), "&lt;b&gt;" in page) == (True, 2, True)
