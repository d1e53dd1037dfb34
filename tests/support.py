"""Tiny encoders made on the spot, and short ways to write documents."""

import re
from dataclasses import replace
from itertools import chain, permutations
from pathlib import Path

import torch
import transformers
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

from spanlore import Document, Entity, Relation, check, write
from spanlore.backends.torch.quantising import product_of

WORKSHOP = Path(__file__).parents[1] / "examples" / "workshop"
FAMILIES = ("bert", "distilbert", "roberta", "xlm-roberta", "modernbert")
# Random weights need far larger steps than pre-trained ones.
QUICK = {
    "learning_rate": 3e-3,
    "head_learning_rate": 5e-3,
    "train_word_embeddings": True,
    "precision": "float32",
    "sentence_encoder": "",
}
SAVINGS = {
    "clean": str.encode,
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
}


def marked(source, **fields):
    """A document from text in which entities are written [Ada|person]. They may nest."""
    text, opened, entities = "", [], []
    for match in re.finditer(r"(\[)|\|([^\]]+)\]|[^\[|]+", source):
        if match[1]:
            opened.append(len(text))
        elif match[2]:
            entities.append(Entity(opened.pop(), len(text), match[2]))
        else:
            text += match[0]
    return Document(text, entities=sorted(entities, key=lambda e: (e.start, -e.end)), **fields)


def linked(source, relations=(), clusters=(), **fields):
    """`marked`, with relations (head, label, tail) and clusters whose spans are the first places of phrases."""
    document = marked(source, **fields)

    def at(phrase):
        return re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", document.text).span()

    return replace(
        document,
        relations=[Relation(at(head), at(tail), label) for head, label, tail in relations],
        clusters=[list(map(at, cluster)) for cluster in clusters],
    )


def named(document):
    return [(entity.text, entity.label) for entity in document.entities]


def assert_same_results(these, those, tolerance=1e-4):
    assert these == those
    for this, that in zip(these, those, strict=True):
        for mine, theirs in zip(this.entities, that.entities, strict=True):
            assert abs(mine.score - theirs.score) <= tolerance


PEOPLE = ("Ada Roe", "Ben", "Mira Tollund", "Omar Selby", "Ines")
PLACES = ("Ostby", "Lulea", "Upper Tarn", "Bergen")
SMALL = [
    *(marked(f"[{who}|PER] moved to [{where}|LOC].") for who in PEOPLE for where in PLACES[:3]),
    *(marked(f"In [{where}|LOC], they hired [{who}|PER].") for who in PEOPLE[::2] for where in PLACES[1:]),
    marked("Nothing happened."),
]

NOTES = [
    "Ostby is a village with a depot.",
    "The plant near Lulea makes pumps.",
    "Mira Tollund manages the night shift.",
    "Ben drove the truck from Bergen.",
    "Nothing unusual was found in the yard.",
]


def make_tokenizer(family):
    texts = [
        *(document.text for document in SMALL),
        (WORKSHOP / "train.jsonl").read_text(),
        "".join(map(chr, range(33, 127))),
    ]
    names = ("cls_token", "pad_token", "sep_token", "unk_token", "mask_token")
    if family in ("bert", "distilbert", "electra", "t5"):
        special = ["[CLS]", "[PAD]", "[SEP]", "[UNK]", "[MASK]"]
        # Listed, not trained: the WordPiece trainer breaks ties differently in every process.
        words = sorted({word for text in texts for word in re.findall(r"[A-Za-z]+", text)})
        letters = sorted({prefix + letter for letter in "".join(texts) for prefix in ("", "##")})
        vocabulary = {
            subword: number for number, subword in enumerate(dict.fromkeys(special + letters + words))
        }
        tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
        tokenizer.normalizer = normalizers.BertNormalizer(lowercase=False)
        tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    else:
        special = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
        if family == "xlm-roberta":
            tokenizer = Tokenizer(models.Unigram())
            tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
            trainer = trainers.UnigramTrainer(
                vocab_size=600, special_tokens=special, unk_token="<unk>", show_progress=False
            )
        else:
            tokenizer = Tokenizer(models.BPE())
            tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
            alphabet = pre_tokenizers.ByteLevel.alphabet()
            trainer = trainers.BpeTrainer(
                vocab_size=900, special_tokens=special, initial_alphabet=alphabet, show_progress=False
            )
        tokenizer.train_from_iterator(texts, trainer)
    ends = [(special[0], 0), (special[2], 2)]
    tokenizer.post_processor = processors.TemplateProcessing(
        f"{special[0]} $A {special[2]}", special_tokens=ends
    )
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token=special[2], **dict(zip(names, special, strict=True))
    )


def make_encoder(family, folder, lm_head=False):
    tokenizer = make_tokenizer(family)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    if family == "distilbert":
        sizes = {"dim": 32, "n_layers": 2, "n_heads": 2, "hidden_dim": 64}
    elif family == "bart":
        sizes = {
            f"{side}_{name}": value
            for side in ("encoder", "decoder")
            for name, value in (("layers", 1), ("attention_heads", 2), ("ffn_dim", 64))
        }
        sizes |= {"d_model": 64, "dropout": 0.0, "init_std": 0.1}
    elif family == "t5":
        sizes = {
            "d_model": 32,
            "d_kv": 16,
            "d_ff": 64,
            "num_layers": 2,
            "num_heads": 2,
            "decoder_start_token_id": 1,
        }
    elif family == "longformer":
        sizes |= {"attention_window": 16}
    elif family == "modernbert":
        sizes |= {
            "cls_token_id": 0,
            "sep_token_id": 2,
            "bos_token_id": 0,
            "eos_token_id": 2,
            "local_attention": 8,
        }
    config = transformers.AutoConfig.for_model(
        family, vocab_size=len(tokenizer), pad_token_id=1, max_position_embeddings=130, **sizes
    )
    torch.manual_seed(0)
    loader = transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModel
    loader = transformers.AutoModelForMaskedLM if lm_head else loader
    loader.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


def ruined_product(layers, inputs):
    product = product_of(layers, inputs)
    return product._replace(
        bias=product.bias + 50 * (torch.arange(len(product.bias)) % 2).numpy().astype("f")
    )


def faults(document, folder):
    """What `check` finds wrong with a document's relations and clusters."""
    write([document], folder / "checked.jsonl", overwrite=True)
    kinds = {finding["kind"] for finding in check(folder / "checked.jsonl")["findings"]}
    return kinds & {"dangling", "self-relation", "shared-mention", "repeated"}


@st.composite
def annotated_texts(draw, documents=1):
    """One text under several sets of annotations, none of which `check` would fault."""
    sentences = ["Ada Roe met Ben.", "Acute renal failure (ARF) came.", "Roe saw ARF and Ben."]
    text = " ".join(draw(st.lists(st.sampled_from(sentences), min_size=1, max_size=3)))
    words = [match.span() for match in re.finditer(r"\w+", text)]
    spans = st.sampled_from([(a[0], b[1]) for at, a in enumerate(words) for b in words[at : at + 3]])
    result = []
    for _ in range(documents):
        entities = draw(st.lists(spans, max_size=5, unique=True))
        mentions = draw(st.lists(spans, max_size=4, unique=True))
        clusters = [own for own in (mentions[:2], mentions[2:]) if len(own) > 1]
        pairs = list(permutations(sorted({*entities, *chain(*clusters)}), 2))
        related = draw(st.lists(st.sampled_from(pairs), max_size=4, unique=True)) if pairs else []
        labelled = [Entity(*span, draw(st.sampled_from("ab")), score=0.8) for span in entities]
        result.append(Document(text, None, labelled, [Relation(*pair, "r") for pair in related], clusters))
    return result
