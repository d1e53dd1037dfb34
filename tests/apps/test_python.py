"""spaCy, notebooks, data frames and the Hugging Face Hub."""

import huggingface_hub
import pytest
import spacy
from support import marked, named

import spanlore
from spanlore import SpanloreError


def test_a_spacy_pipeline_keeps_nested_spans(train, tmp_path):
    document = marked("[[Ostby|LOC] Union|ORG] opened.")
    train([document], epochs=80).save(tmp_path / "model")
    nlp = spacy.blank("en")
    nlp.add_pipe("spanlore", config={"model": str(tmp_path / "model")})
    doc, empty = nlp.pipe([document.text, ""])
    assert [(span.text, span.label_) for span in doc.ents] == [("Ostby Union", "ORG")]
    assert [(span.text, span.label_) for span in doc.spans["sc"]] == named(document)
    assert not empty.ents
    assert nlp(document.text).to_bytes() == doc.to_bytes()


def test_a_document_draws_itself_and_becomes_records():
    document = marked("<img src=x> [Ada|PER] left.", id="a")
    assert "<img" not in document._repr_html_()
    assert "Ada" in document._repr_html_()
    assert [(r["document"], r["text"], r["label"]) for r in document.to_records()] == [("a", "Ada", "PER")]


def test_load_takes_a_hub_name(model_folder, monkeypatch):
    def download(name, *_):
        if name != "owner/workshop":
            raise OSError
        return model_folder

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", download)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", download)
    assert named(spanlore.load("owner/workshop").extract("Ben moved to Lulea."))[0] == ("Ben", "PER")
    with pytest.raises(SpanloreError, match="owner/other: no such model folder"):
        spanlore.load("owner/other")


def test_a_model_has_a_card(model_folder):
    card = (model_folder / "README.md").read_text()
    assert card.startswith("---\n")
    assert "PER" in card
