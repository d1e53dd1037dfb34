"""Inputs that benchmarks derive from the public data."""

import re
from dataclasses import replace
from itertools import accumulate, groupby

import spanlore
from spanlore import Document

DOMAINS = ("ai", "literature", "music", "politics", "science")
CONLL_BERT = "dslim/bert-base-NER"  # bert-base-cased, fine-tuned on all of CoNLL-2003
SMALL_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_NO_SPACE_BEFORE = re.compile(r"[,.;:!?)\]%]+|'s|n't")


def saved(documents, path):
    spanlore.write(documents, path, overwrite=True)
    return path


def as_typed(document, spaced=True):
    """Tokens as a person would type them: no given boundaries, and no space before a comma."""
    text, starts, ends = "", {}, {}
    for start, end in document.words:
        word = document.text[start:end]
        if spaced and text and text[-1] not in "([" and not _NO_SPACE_BEFORE.fullmatch(word):
            text += " "
        starts[start] = len(text)
        text += word
        ends[end] = len(text)
    return Document(
        text, entities=[replace(e, start=starts[e.start], end=ends[e.end]) for e in document.entities]
    )


def as_paragraphs(documents, size):
    """Every `size` documents joined into one raw text."""
    for _, group in groupby(enumerate(documents), key=lambda item: item[0] // size):
        parts = [document for _, document in group]
        offsets = accumulate((len(part.text) + 1 for part in parts), initial=0)
        entities = [
            replace(entity, start=entity.start + offset, end=entity.end + offset)
            for part, offset in zip(parts, offsets, strict=False)
            for entity in part.entities
        ]
        yield Document(" ".join(part.text for part in parts), entities=entities)


def as_sentences(documents):
    """A document for each given sentence, so that sentences can be resampled."""
    for document in documents:
        for sentence in document.sentences:
            first = sentence.start
            entities = [e for e in document.entities if sentence.contains(e.span)]
            words = [
                (start - first, end - first) for start, end in document.words if first <= start < sentence.end
            ]
            shifted = [replace(e, start=e.start - first, end=e.end - first) for e in entities]
            yield Document(document.text[first : sentence.end], entities=shifted, words=words)


def headline(scores):
    """Each layer's scores without the tables by label and the curve."""
    return {
        layer: {name: value for name, value in result.items() if name not in ("labels", "curve")}
        for layer, result in scores.items()
    }
