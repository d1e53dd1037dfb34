"""A peer: a plain transformers token-classification loop, in float32 unless told otherwise."""

import random
import sys

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, DataCollatorForTokenClassification

import spanlore
from spanlore.backends.torch.hardware import wants_bfloat16
from spanlore.text.layout import covering
from spanlore.text.tags import tags_from_ranges

BATCH = 8


def main(path, encoder, epochs, output=None, precision="float32"):
    tokenizer = AutoTokenizer.from_pretrained(encoder, add_prefix_space=True)
    torch.manual_seed(0)
    classes, rows = {}, []
    for document in spanlore.read(path):
        ranges = [(covering(document.words, entity.span), entity.label) for entity in document.entities]
        tags = [
            classes.setdefault(tag, len(classes)) for tag in tags_from_ranges(ranges, len(document.words))[0]
        ]
        row = tokenizer([document.text[start:end] for start, end in document.words], is_split_into_words=True)
        rows.append({**row, "labels": [-100 if word is None else tags[word] for word in row.word_ids()]})

    names = {number: f"{prefix}-{label}" if label else prefix for (prefix, label), number in classes.items()}
    model = AutoModelForTokenClassification.from_pretrained(encoder, id2label=names, dtype=torch.float32)
    optimizer = torch.optim.AdamW(model.train().parameters(), lr=5e-5)
    collate, rng = DataCollatorForTokenClassification(tokenizer), random.Random(0)
    for _ in range(int(epochs)):
        rng.shuffle(rows)
        for start in range(0, len(rows), BATCH):
            with torch.autocast("cpu", enabled=wants_bfloat16(precision, model.device)):
                loss = model(**collate(rows[start : start + BATCH])).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            optimizer.zero_grad()
    if output:
        model.save_pretrained(output)
        tokenizer.save_pretrained(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
