"""The span method's default lookup, letter case, and labels by their words."""

from dataclasses import replace

import pytest
import torch
from support import SMALL, marked, named

import spanlore
from spanlore import Document, Notices
from spanlore.knowledge.meanings import DEFAULT_ENCODER
from spanlore.methods.span.prompt_examples import drawn_prompts
from spanlore.methods.span.variation import varied
from spanlore.text.layout import Layout


def knowing(folder, *notes):
    folder.mkdir(exist_ok=True)
    spanlore.write(
        [own if isinstance(own, Document) else Document(own) for own in notes],
        folder / "a.jsonl",
        overwrite=True,
    )
    (kb := spanlore.KnowledgeBase(folder / "a.kb")).add(folder / "a.jsonl")
    return kb


def about(name, text):
    return Document(text, extra={"title": name})


def test_a_model_learns_to_read_on_a_real_encoder(tmp_path):
    """The sentences are all alike and the names mean nothing, so only a definition can decide."""
    kinds = {
        "place": ("town", "village", "city", "harbour"),
        "company": ("company", "firm", "maker", "supplier"),
    }
    names = iter(
        start + end
        for start in ("Dal", "Hol", "Fal", "Nor", "Bre", "Sto")
        for end in ("vik", "met", "mer", "via")
    )
    known = [(next(names), label, word) for label, words in kinds.items() for word in words * 3]
    notes = [about(name, f"{name} is a {word} in the north.") for name, _, word in known]
    data = [marked(f"It went to [{name}|{label}].") for name, label, _ in known]
    settings = {"encoder": DEFAULT_ENCODER, "learning_rate": 2e-4, "epochs": 12, "unsure_below": 1.1}
    settings |= {"invented_share": 1, "caseless_share": 0, "precision": "float32"}
    model = spanlore.train(data, kb=knowing(tmp_path, *notes), progress=False, **settings)
    for note, label in (
        ("Morvik is a town by a lake.", "place"),
        ("Morvik is a firm that sells pumps.", "company"),
    ):
        knowing(tmp_path, about("Morvik", note))
        (entity,) = model.extract("It went to Morvik.").entities
        assert (entity.label, entity.evidence[0].text) == (label, note)


def test_the_budget_limits_what_is_read_and_only_that_is_evidence(train, tmp_path):
    kb = knowing(tmp_path, "Ben is a driver.", "Ostby is a village.")
    train(kb=kb, unsure_below=1.1, output=tmp_path / "m")
    for budget, names in ((0.01, 1), (99, 2)):
        found = spanlore.load(tmp_path / "m", lookup_budget=budget).extract("Ben moved to Ostby.")
        assert sum(bool(entity.evidence) for entity in found.entities) == names


def test_without_prompts_only_a_known_label_has_a_vote(train, tmp_path):
    def person_share(note):
        model = spanlore.load(tmp_path / "m", kb=knowing(tmp_path, note))
        assert model.notices.count("unused-knowledge") == 1
        return model._model.predictor.findings([Document("Ben moved to Bergen.")])[0].plausible()[3, 4][2]

    train(unsure_below=1.1, output=tmp_path / "m")
    person, place = (person_share(marked(f"Ask [Bergen|{label}].")) for label in ("PER", "LOC"))
    assert person > 10 * place


@pytest.fixture
def reader(train, tmp_path):
    """A method, and its example of a sentence that the knowledge base holds too."""
    data = [marked("[Ben|PER] moved to [Ostby|LOC] with [Ines|PER]."), marked("They hired [Ines|PER].")]
    kb = knowing(tmp_path, about("Ostby", "Ostby is a village."), data[0], data[0].unannotated())
    model = train(data, kb=kb, epochs=1, caseless_share=0, invented_share=1)._model
    method = type(model.method)(model.method.encoder, model.settings, model.inventory, model.knowledge)
    return method, method.examples([Layout.of(data[0])], Notices())[0]


def test_in_training_a_sentence_reads_neither_itself_nor_its_own_labels(reader):
    _, example = reader
    text_of = example.segment.layout.text_of
    assert {text_of(name): [s.evidence.text for s in said] for name, said in example.statements.items()} == {
        "Ostby": ["Ostby is a village."],
        "Ines": ["Ines: labelled PER"],
    }


def test_training_shows_right_wrong_and_missing_statements_under_an_invented_name(reader):
    method, example = reader
    torch.manual_seed(0)
    example = varied(example, method.predictor.windows, method.settings)
    (window,) = example.segment.windows

    def decode(ids):
        return "".join(method.encoder.tokenizer.convert_ids_to_tokens(ids)).replace("##", "")

    name = decode(window.ids[window.edges[3] : window.edges[4]])
    assert name != "Ostby"
    drawn = [
        q
        for _ in range(200)
        for q in drawn_prompts(method.predictor.context.prompts, example, window, [example])
    ]
    prompts = {decode(prompt.ids) for prompt, label in drawn if label == 0}
    assert prompts == {
        f"{said}{name}andother[MASK]." for said in ("", f"{name}isavillage.", f"{name}isaperson.")
    }


def test_a_base_gives_the_labels_asked_for_alone(tmp_path):
    settings = {"encoder": DEFAULT_ENCODER, "learning_rate": 2e-4, "epochs": 10, "precision": "float32"}
    spanlore.pretrain(SMALL, output=tmp_path / "base", progress=False, **settings)
    model = spanlore.load(tmp_path / "base", labels={"who": "person", "where": "town location"})
    model.save(tmp_path / "asked")
    for same in (model, spanlore.load(tmp_path / "asked")):
        assert named(same.extract("Ben moved to Lulea.")) == [("Ben", "who"), ("Lulea", "where")]
    taught = spanlore.teach(model, [marked("[Ben|who] drove the [truck|vehicle].")], progress=False)
    assert ("truck", "vehicle") in named(taught.extract("Ines drove the truck."))
    tools = [marked("[Ben|PER] drove the [truck|vehicle].")]
    spanlore.train(
        tools, start_from=tmp_path / "base", epochs=1, precision="float32", output=tmp_path / "mine"
    )
    more = spanlore.load(tmp_path / "mine", labels={"where": "location"})
    assert named(more.extract("Ben moved to Lulea.")) == [("Ben", "PER"), ("Lulea", "where")]
    people = spanlore.load(tmp_path / "base", labels={"who": "person"})
    assert named(people.extract("Ben moved to Lulea.")) == [("Ben", "who")]


def test_capitals_and_lower_case_are_learnt_from_ordinary_text(train):
    model = train(caseless_share=0.5, epochs=40)
    for change in (str.lower, str.upper):
        assert model.evaluate([replace(own, text=change(own.text)) for own in SMALL])["entities"]["f1"] > 0.9


def test_training_goes_on_without_a_default_sentence_encoder_that_cannot_be_loaded(
    train, file, monkeypatch, tmp_path
):
    (kb := spanlore.KnowledgeBase(tmp_path / "terms.kb")).add(
        file("places.csv", "id,name\nP1,Ostby\n"), terms=True
    )
    with pytest.raises(spanlore.SpanloreError, match="--spelling-only"):
        train(kb=kb, sentence_encoder=tmp_path)
    monkeypatch.setattr("spanlore.training.encoders.DEFAULT_ENCODER", str(tmp_path))
    assert train(kb=kb, sentence_encoder=tmp_path, epochs=1).notices.count("no-sentence-encoder") == 1
