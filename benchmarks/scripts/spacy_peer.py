"""A peer: the recogniser of one of spaCy's English models, with CoNLL's labels.

`python -m benchmarks.scripts.spacy_peer MODEL` answers texts, and with `TRAIN EPOCHS OUTPUT` after it tunes the model.
"""

import json
import random
import sys
from pathlib import Path

import spacy
from spacy.training import Example

from benchmarks.scripts.answering import answer

TRAINING_BATCH, BATCH = 8, 32
# The first of each is the one that tuning trains.
LABELS = {
    "person": ["PERSON"],
    "organisation": ["ORG"],
    "location": ["GPE", "LOC", "FAC"],
    "misc": ["NORP", "LANGUAGE", "EVENT"],
}
AS_CONLL = {theirs: ours for ours, labels in LABELS.items() for theirs in labels}


def recogniser(name):
    return spacy.load(
        name, exclude=["tok2vec", "tagger", "parser", "senter", "attribute_ruler", "lemmatizer"]
    )


def entities(doc):
    """OntoNotes takes "the" and "'s" into a name, and CoNLL does not."""
    for entity in doc.ents:
        name = entity[entity[0].lower_ == "the" : len(entity) - (entity[-1].text == "'s")]
        if name and entity.label_ in AS_CONLL:
            yield name.start_char, name.end_char, AS_CONLL[entity.label_]


def tune(nlp, path, epochs, output):
    spacy.util.fix_random_seed(0)
    examples = [
        Example.from_dict(
            nlp.make_doc(row["text"]),
            {"entities": [(e["start"], e["end"], LABELS[e["label"]][0]) for e in row["entities"]]},
        )
        for row in map(json.loads, Path(path).read_bytes().splitlines())
    ]
    optimizer = nlp.resume_training()
    for _ in range(int(epochs)):
        random.shuffle(examples)
        for batch in spacy.util.minibatch(examples, TRAINING_BATCH):
            nlp.update(batch, sgd=optimizer, drop=0.3)
    nlp.to_disk(output)


def main(name, *tuning):
    nlp = recogniser(name)
    if tuning:
        tune(nlp, *tuning)
    else:
        answer(lambda texts: [list(entities(doc)) for doc in nlp.pipe(texts, batch_size=BATCH)])


if __name__ == "__main__":
    main(*sys.argv[1:])
