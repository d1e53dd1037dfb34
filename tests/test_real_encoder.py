"""A pre-trained encoder with the default settings. It is downloaded once, about 90 MB."""

from support import WORKSHOP

import spanlore


def test_forty_eight_sentences_teach_unseen_names():
    model = spanlore.train(
        WORKSHOP / "train.jsonl", encoder="sentence-transformers/all-MiniLM-L6-v2", epochs=15
    )
    assert model.evaluate(WORKSHOP / "test.jsonl")["entities"]["f1"] > 0.7
