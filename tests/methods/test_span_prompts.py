"""The span method's cloze prompts, on encoders that have a language-model head."""

import sys

import pytest
import torch
import transformers
from support import FAMILIES, PEOPLE, SMALL, assert_same_results, linked, make_encoder, marked, named

import spanlore
from spanlore import Document, Span
from spanlore.backends.torch.encoder import Encoder
from spanlore.core.labels import LabelMeaning
from spanlore.knowledge.meanings import DEFAULT_ENCODER
from spanlore.methods.span.label_words import answer
from spanlore.methods.span.prompt_head import PromptHead
from spanlore.methods.span.prompts import mask_rows
from spanlore.text.layout import Layout

TEXTS = ["Ben moved to Lulea.", "In Upper Tarn, they hired Mira Tollund. Ines moved to Ostby."]


@pytest.fixture(scope="module")
def masked_lm(tmp_path_factory):
    return make_encoder("roberta", tmp_path_factory.mktemp("masked"), lm_head=True)


@pytest.fixture(scope="module")
def model(train, masked_lm):
    return train(encoder=masked_lm, epochs=20)


@pytest.fixture
def every_name_unsure(monkeypatch):
    monkeypatch.setattr(sys.modules["spanlore.methods.span.rescorers.prompted"], "_UNSURE_BELOW", 1.1)


@pytest.mark.parametrize("family", FAMILIES)
def test_an_untrained_head_gives_what_the_language_model_gives_the_labels_words(family, tmp_path):
    whole = transformers.AutoModelForMaskedLM.from_pretrained(make_encoder(family, tmp_path, lm_head=True))
    encoder, ids = Encoder(str(tmp_path)), [0, 7, 4, 9, 2]
    (word,) = encoder.tokenizer.encode(" to", add_special_tokens=False)
    found = PromptHead(encoder, ["to"], {})(encoder([ids])[0])[:, 0]
    torch.testing.assert_close(found, whole(torch.tensor([ids])).logits[0, :, word], atol=1e-4, rtol=1e-4)


def test_a_prompt_changes_neither_the_text_nor_another_prompt_and_is_learnt(model):
    predictor = model._model.predictor
    (window,) = predictor.windows(Layout.of(Document(TEXTS[0])))
    person, place = (predictor.context.prompts.about(window, name) for name in (Span(0, 1), Span(3, 4)))
    alone, one, both = predictor.network.read(
        [[window.block, *more] for more in ([], [place], [person, place])]
    )
    assert both[: window.subwords] == pytest.approx(alone, abs=1e-5)
    assert both[-len(place.ids) :] == pytest.approx(one[window.subwords :], abs=1e-5)
    answers = predictor.network.run("prompts", both[window.subwords :][mask_rows([person, place])])
    assert [model.labels[best] for best in answers.argmax(1)] == ["PER", "LOC"]


def test_only_an_unsure_name_is_asked_about(model, request):
    sure = model.extract(TEXTS[0])
    request.getfixturevalue("every_name_unsure")
    asked = model.extract(TEXTS[0])
    assert asked == sure
    assert all(new.score != old.score for new, old in zip(asked.entities, sure.entities, strict=True))


@pytest.mark.usefixtures("every_name_unsure")
def test_prompts_are_saved_and_exported_and_ignore_batch_mates(model, tmp_path):
    model.save(tmp_path / "model")
    expected = list(map(model.extract, TEXTS))
    for other in (spanlore.load(tmp_path / "model"), spanlore.export(model, tmp_path / "fast")):
        assert_same_results(list(other.extract_many(TEXTS)), expected)


@pytest.mark.usefixtures("every_name_unsure")
def test_a_taught_label_is_an_answer_too(model):
    trucks = [marked(f"[{who}|PER] drove the [truck|TOOL].") for who in PEOPLE]
    taught = spanlore.teach(model, trucks[:4], progress=False)
    assert named(taught.extract(trucks[4].text)) == named(trucks[4])


@pytest.mark.parametrize(("lead", "label"), [(3, "LOC"), (7, "PER")])
def test_what_is_read_turns_a_label_unless_the_sentence_rules_it_out(
    train, masked_lm, kb, monkeypatch, lead, label
):
    """The classifier takes every name for a person, by that `lead`, and every prompt answers a place."""
    model = train(
        encoder=masked_lm, kb=kb, epochs=20, unsure_below=1.1, lookup_budget=99, precision="float32"
    )
    network = model._model.predictor.network
    run = network.run

    def swayed(layer, *arrays):
        logits = run(layer, *arrays)
        if layer == "prompts":
            logits[:] = 20, 0
        elif layer == "spans.classify":
            logits[:, 1:] = logits[:, 1:].max(1, keepdims=True) - [lead, 0]
        return logits

    monkeypatch.setattr(network, "run", swayed)
    place = model.extract("Ben moved to Ostby.").entities[1]
    assert (place.label, bool(place.evidence)) == (label, True)


def test_documents_change_no_weight_of_a_fresh_language_model(train, masked_lm, kb):
    first, second = (train(encoder=masked_lm, epochs=2, kb=given)._model.method for given in (kb, None))
    assert first.encoder.fingerprint() == second.encoder.fingerprint()


def test_which_models_have_prompts(train, encoder, masked_lm, model, kb):
    def has_prompts(data=SMALL, **options):
        return train(data, epochs=1, **{"encoder": masked_lm} | options)._model.inventory.mask is not None

    assert has_prompts(encoder=None, start_from=model)
    assert not has_prompts(encoder=encoder)
    assert has_prompts(encoder=encoder, kb=kb)
    assert not has_prompts(prompts=False)
    related = [linked("[Ben|PER] left [Ostby|LOC].", [("Ben", "left", "Ostby")])]
    assert not has_prompts(related)
    assert has_prompts(related, kb=kb)


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("PER", {"people": 1}),
        ("country", {"countries": 1}),
        ("musicalartist", {"artists": 0.7, "musical": 0.3}),
        ("event-other", {"events": 1}),
        ("T1", {"pumps": 0.7, "moves": 0.15, "water": 0.15}),
    ],
)
def test_a_label_is_answered_by_its_last_word_in_the_plural(label, words):
    encoder = Encoder(DEFAULT_ENCODER)
    shares = answer(
        label, {"T1": LabelMeaning(words="pump", description="moves water")}, encoder.subword_tokenizer
    )
    assert {encoder.tokenizer.decode([subword]): share for subword, share in shares.items()} == pytest.approx(
        words
    )
