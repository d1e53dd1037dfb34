"""A peer: a plain transformers token-classification loop, in float32.

With the precision `auto` it is tuned as `Trainer` would be: bfloat16, a fused optimizer, and a rate that falls.
"""

import random
import sys

import torch
from transformers import AutoModelForTokenClassification, AutoTokenizer, DataCollatorForTokenClassification

import spanlore
from benchmarks.scripts.hardware import has_bfloat16

BATCH = 8


def bio_tags(document):
    for start, end in document.words:
        entity = next((e for e in document.entities if e.start <= start and end <= e.end), None)
        yield f"{'B' if entity.start == start else 'I'}-{entity.label}" if entity else "O"


def main(path, encoder, epochs, output=None, precision="float32"):
    tokenizer = AutoTokenizer.from_pretrained(encoder, add_prefix_space=True)
    torch.manual_seed(0)
    classes, rows = {}, []
    for document in spanlore.read(path):
        tags = [classes.setdefault(tag, len(classes)) for tag in bio_tags(document)]
        row = tokenizer([document.text[start:end] for start, end in document.words], is_split_into_words=True)
        rows.append({**row, "labels": [-100 if word is None else tags[word] for word in row.word_ids()]})

    names = dict(enumerate(classes))
    model = AutoModelForTokenClassification.from_pretrained(encoder, id2label=names, dtype=torch.float32)
    tuned, steps = precision == "auto", int(epochs) * -(-len(rows) // BATCH)
    optimizer = torch.optim.AdamW(model.train().parameters(), lr=5e-5, fused=tuned or None)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0 if tuned else 1, steps)
    collate, rng = DataCollatorForTokenClassification(tokenizer), random.Random(0)
    for _ in range(int(epochs)):
        rng.shuffle(rows)
        for start in range(0, len(rows), BATCH):
            with torch.autocast("cpu", enabled=tuned and has_bfloat16()):
                loss = model(**collate(rows[start : start + BATCH])).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    if output:
        model.save_pretrained(output)
        tokenizer.save_pretrained(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
