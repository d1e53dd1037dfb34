"""First labels from whatever is at hand, for a person to check or a model to learn from."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from spanlore import formats
from spanlore.core.document import Document, as_gold
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.labels import LabelEntry, LabelSource, meanings_of, read_entries
from spanlore.core.output import PathLike
from spanlore.knowledge.base import KnowledgeBase, store_with_terms
from spanlore.knowledge.terms.lists import TermLists
from spanlore.model.extractor import Extractor, model_of
from spanlore.model.model import batches
from spanlore.tasks.drafters import Drafter
from spanlore.tasks.drafters.chat import Chat
from spanlore.tasks.drafters.language_model import WORDS_A_REQUEST, LanguageModelDrafter
from spanlore.tasks.drafters.mapping import mapped
from spanlore.tasks.drafters.merging import merged
from spanlore.tasks.drafters.model import ModelDrafter, asked_for_labels
from spanlore.tasks.drafters.patterns import PatternDrafter
from spanlore.tasks.drafters.prompts import Prompts
from spanlore.tasks.drafters.terms import TermDrafter
from spanlore.text.splitting import sentences_in

_MOST_CONCURRENT = 64


def draft(
    texts: PathLike | Iterable[str | Document],
    *,
    kb: KnowledgeBase | PathLike | None = None,
    models: Sequence[Extractor | PathLike] = (),
    labels: LabelSource | None = None,
    llm: str | None = None,
    llm_model: str | None = None,
    examples: formats.Source | None = None,
    concurrency: int = 4,
    notices: Notices | None = None,
) -> Iterator[Document]:
    """Each text, or each document of a path, as a draft from the sources given. Lazy.

    They are the terms in `kb`, the patterns in `labels`, `models`, and the language model `llm_model` at the
    address `llm`, which is shown the nearest of the checked `examples`. What was dropped goes to `notices`.
    """
    notices = Notices() if notices is None else notices
    if (llm is None) != (llm_model is None) or (examples is not None and llm is None):
        raise SpanloreError("a language model needs both --llm and --llm-model, and --examples are for one.")
    if not 1 <= concurrency <= _MOST_CONCURRENT:
        raise SpanloreError(f"--concurrency is {concurrency}. Give from 1 to {_MOST_CONCURRENT}.")
    entries, chat = read_entries(labels or {}), Chat(llm, llm_model) if llm and llm_model else None
    drafters: list[Drafter] = [PatternDrafter(entries)]
    if kb is not None:
        drafters.append(TermDrafter(TermLists(store_with_terms(kb)), entries, notices))
    models = [models] if isinstance(models, str | os.PathLike | Extractor) else models
    for number, given in enumerate(models, start=1):
        name = f"model {number}" if isinstance(given, Extractor) else os.fspath(given)
        model = asked_for_labels(model_of(given), entries)
        if model.inventory.record_roles:
            notices.add(
                "records-undrafted", "Models whose records a draft leaves out; `extract` gives them", name
            )
        drafters.append(ModelDrafter(name, model, mapped(model.inventory.labels, entries, name, notices)))
    if chat:
        drafters.append(
            LanguageModelDrafter(chat, _prompts(entries, examples, notices), concurrency, notices)
        )
    drafters = list({drafter.name: drafter for drafter in drafters if drafter.labels}.values())
    if not drafters:
        raise SpanloreError(
            "nothing to draft from. Give --kb, --model or --llm, or --labels with patterns or matching labels."
        )
    source = formats.stream(texts, notices=notices) if isinstance(texts, str | os.PathLike) else texts
    return _drafts(source, drafters, chat, notices)


def _drafts(
    texts: Iterable[str | Document], drafters: Sequence[Drafter], chat: Chat | None, notices: Notices
) -> Iterator[Document]:
    for batch in batches(texts):
        for document in batch:
            if document.drafted_by is None and next(document.spans(), None):
                notices.add(
                    "drafted-over", "Documents whose earlier annotations the draft leaves out", document.place
                )
        plain = [document.unannotated() for document in batch]
        for document, *drafts in zip(plain, *(drafter(plain) for drafter in drafters), strict=True):
            yield merged(document, drafters, drafts)
    if chat:
        message = (
            "The language model used {prompt_tokens} prompt and {completion_tokens} completion tokens "
            "in {requests} requests; {cached} replies were cached."
        )
        notices.add("tokens", message.format_map(chat.usage))


def _prompts(entries: Mapping[str, LabelEntry], examples: formats.Source | None, notices: Notices) -> Prompts:
    checked = list(map(as_gold, formats.documents_of(() if examples is None else examples, notices)))
    labels = {e.label: LabelEntry() for example in checked for e in example.entities or () if not entries}
    related = {r.label: LabelEntry(relation=True) for example in checked for r in example.relations or ()}
    entries = labels | related | dict(entries)
    if not meanings_of(entries):
        raise SpanloreError("the language model needs to know what to look for. Give --labels or --examples.")
    sentences = chain(*(sentences_in(example) for example in checked if example.entities is not None))
    return Prompts(
        entries, [sentence for sentence in sentences if len(sentence.text.split()) <= WORDS_A_REQUEST]
    )
