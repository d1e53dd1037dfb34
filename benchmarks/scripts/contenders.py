"""The kinds of extractor that are timed. Each opens as a function from texts to their documents."""

import json
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import spanlore
from spanlore import Document, Entity

_MARK = r"'s\b|[()\[\];!?%]|[,:](?!\d)|\.$"
_WORD = re.compile(rf"{_MARK}|(?:(?!{_MARK})\S)+")


@contextmanager
def ours(paths):
    """MODEL, or MODEL,KB"""
    model, _, kb = paths.partition(",")
    yield spanlore.load(model, kb=kb or None).extract_many


@contextmanager
def pipeline(path):
    """Tuned for speed: in bfloat16 where the CPU has it, and in batches of texts of like length."""
    import torch
    import transformers

    from benchmarks.scripts.hardware import has_bfloat16

    dtype = torch.bfloat16 if has_bfloat16() else torch.float32
    tag = transformers.pipeline(
        "token-classification", path, aggregation_strategy="first", dtype=dtype, batch_size=16
    )

    def extract(texts):
        # With RoBERTa's tokenizer its words run from space to space, so it gets them spaced as it was trained on them.
        words = {text: list(_WORD.finditer(text)) for text in sorted(texts, key=len)}
        found = dict(
            zip(words, tag([" ".join(word[0] for word in own) for own in words.values()]), strict=True)
        )
        for text in texts:
            places = [at for word in words[text] for at in range(word.start(), word.end() + 1)]
            spans = (
                (places[group["start"]], places[group["end"]], group["entity_group"]) for group in found[text]
            )
            yield Document(text, entities=[Entity(*span) for span in spans])

    yield extract


@contextmanager
def process(command):
    """PYTHON,MODULE,MODEL: a peer in another environment, which speaks as `answering.py` says."""
    python, module, model = command.split(",", 2)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([python, "-m", module, model], cwd=Path(__file__).parents[2], **pipes) as peer:

        def extract(texts):
            print(json.dumps(texts), file=peer.stdin, flush=True)
            for text, spans in zip(texts, json.loads(peer.stdout.readline()), strict=True):
                yield Document(text, entities=[Entity(*span) for span in spans])

        yield extract


KINDS = {"spanlore": ours, "pipeline": pipeline, "process": process}
