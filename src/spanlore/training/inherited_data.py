"""What a new model keeps of the one that it comes from."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain
from typing import Literal

from spanlore.core.document import Document, Record, with_annotated
from spanlore.core.errors import Notices
from spanlore.methods.gold import labels_in
from spanlore.model.model import Model
from spanlore.model.provenance import Provenance
from spanlore.stages.corrections import Corrections
from spanlore.text.layout import Layout
from spanlore.training.annotated_records import Roles, roles_in, with_annotated_records
from spanlore.training.attributes import with_false_marks
from spanlore.training.data import filled_in, replayed, with_annotated_labels, with_annotated_roles

Keep = Literal["weights", "labels", "all"]
Corpora = Sequence[list[Layout]]
_LEAST_REPLAYED = 100


def with_inherited(
    corpora: Corpora, base: Model | None, keep: Keep, drafted: Collection[str]
) -> tuple[Corpora, Provenance]:
    """The checked documents that a run learns from, and what its model stores. `drafted` are its drafts' labels."""
    labels = {
        *labels_in(chain(*corpora)),
        *drafted,
        *(base.inventory.labels if base and keep != "weights" else ()),
    }
    kept_roles = base.inventory.record_roles if base and keep != "weights" else {}
    roles = roles_in((layout.document for layout in chain(*corpora)), kept_roles)
    corpora = [
        _with_false_marks(with_annotated_roles(with_annotated_labels(corpus, labels), roles))
        for corpus in corpora
    ]
    new = [layout.document for layout in chain(*corpora)]
    if base is None:
        return corpora, Provenance(lambda: new)
    names = {*base.provenance.pretraining_names, *base.provenance.names}
    if keep == "weights":
        return corpora, Provenance(lambda: new, pretraining_names=names)
    if keep == "labels":
        replay = replayed(widened(base, labels, roles).examples, max(_LEAST_REPLAYED, len(new)))
        examples = [*new, *(layout.document for layout in replay)]
        corpora = [*(filled_in(corpus, base) for corpus in corpora), replay]
        return corpora, Provenance(lambda: examples, pretraining_names=names)

    taught = {document.text for document in base.provenance.corrections}
    kept, merged = superseding(widened(base, labels, roles), new, base.inventory.overlap != "flat")
    examples = [*kept.trained_on(), *(document for document in merged if document.text not in taught)]
    corrections = [*kept.corrections, *(document for document in merged if document.text in taught)]
    corpus = filled_in(list(map(Layout.of, [*examples, *corrections])), base)
    return [corpus], replace(kept, trained_on=lambda: examples, corrections=corrections, summary=None)


def widened(model: Model, labels: Collection[str], roles: Roles) -> Provenance:
    """The model's provenance, for a successor that also has `labels` and `roles`. Nobody looked for those."""
    old, known = model.provenance, model.inventory.labels
    examples, corrections = with_false_marks(old.trained_on(), unless_given=True), old.corrections
    if not set(labels) <= set(known):
        examples = [with_annotated(document, known) for document in examples]
        corrections = [with_annotated(document, known) for document in corrections]
    if roles:
        had = roles_in(old.examples, model.inventory.record_roles)
        examples = [with_annotated_records(document, had, roles) for document in examples]
        corrections = [with_annotated_records(document, had, roles) for document in corrections]
    return replace(old, trained_on=lambda: examples, corrections=corrections)


def superseding(old: Provenance, new: Sequence[Document], overlap: bool) -> tuple[Provenance, list[Document]]:
    """`old` without the texts of `new`, and `new` with whatever `old` knew of them that it is silent on."""
    texts = {document.text for document in new}
    earlier = {document.text: document for document in old.examples}
    merged = []
    for document in new:
        before = earlier.get(document.text)
        earlier[document.text] = document if before is None else _laid_over(before, document, overlap)
        merged.append(earlier[document.text])
    examples = [document for document in old.trained_on() if document.text not in texts]
    corrections = [document for document in old.corrections if document.text not in texts]
    return replace(old, trained_on=lambda: examples, corrections=corrections), merged


def note_left_behind(
    base: Model, labels: Collection[str], keep: Keep, has_kb: bool, notices: Notices
) -> None:
    """A model from `pretrain` is made to be left behind, so nothing is said of it."""
    old, keeps_labels = base.provenance, keep != "weights"
    if keeps_labels and not old.examples:
        message = (
            "--from has no examples to replay, so its labels may fade. Measure them with `spanlore evaluate`."
        )
        notices.add("no-replay", message)
    if old.is_base or keep == "all":
        return
    lost = (
        [] if keeps_labels else sorted({*base.inventory.labels, *base.inventory.record_roles} - set(labels))
    )
    parts = {
        f"the labels {', '.join(lost[:10])}{' and more' * (len(lost) > 10)}": lost,
        f"the knowledge base {old.knowledge_base}": old.knowledge_base and not has_kb,
        f"{len(old.trained_on())} examples": old.trained_on() and not keeps_labels,
        "the examples that are not replayed": old.trained_on() and keeps_labels,
        f"{len(old.corrections)} corrections": old.corrections,
    }
    if left := [part for part, applies in parts.items() if applies]:
        notices.add("left-behind", f"--from leaves behind {'; '.join(left)}. To keep them, add --keep-all.")


def _with_false_marks(corpus: list[Layout]) -> list[Layout]:
    documents = with_false_marks([layout.document for layout in corpus])
    return [
        layout if document is layout.document else replace(layout, document=document)
        for layout, document in zip(corpus, documents, strict=True)
    ]


def _laid_over(old: Document, new: Document, overlap: bool) -> Document:
    both = Corrections([new], overlap)(replace(old, words=new.words, sentences=new.sentences))
    looked = [document.annotated_labels for document in (old, new) if document.entities is not None]
    whole = [
        document for document in (old, new) if document.records is not None and not document.partial_records
    ]
    return replace(
        new,
        entities=both.entities and [replace(entity, score=None) for entity in both.entities],
        relations=both.relations and [replace(relation, score=None) for relation in both.relations],
        clusters=both.clusters,
        annotated_labels=_together(looked),
        records=both.records and list(map(_unscored, both.records)),
        partial_records=both.records is not None and not whole,
        annotated_record_labels=_together([document.annotated_record_labels for document in whole]),
    )


def _together(looked: Sequence[Sequence[str] | None]) -> list[str] | None:
    """`None` stands for every label."""
    return None if None in looked or not looked else list(chain(*filter(None, looked)))


def _unscored(record: Record) -> Record:
    return replace(record, score=None, fields=tuple(replace(field, score=None) for field in record.fields))
