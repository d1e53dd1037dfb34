"""What the user asks of a training run, and the plan that follows from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import chain
from pathlib import Path
from typing import Any, Self

from spanlore import formats
from spanlore.core.configuration import checked_settings
from spanlore.core.document import Document
from spanlore.core.errors import Notices, SpanloreError
from spanlore.core.labels import LabelSource, read_labels
from spanlore.core.output import PathLike
from spanlore.knowledge.base import KnowledgeBase, store_of
from spanlore.knowledge.sources import Knowledge
from spanlore.knowledge.store import Store
from spanlore.methods.catalogue import Kind, choose
from spanlore.methods.gold import labels_in
from spanlore.methods.settings import TrainingSettings
from spanlore.model.extractor import Extractor, model_of
from spanlore.model.folder import check_target
from spanlore.model.model import Model
from spanlore.text.layout import Layout
from spanlore.training.annotated_records import roles_in
from spanlore.training.data import drafted, labelled, sampled
from spanlore.training.encoders import encoder_for, sentence_encoder_for
from spanlore.training.inherited_data import Keep, note_left_behind

ONE_PASS_SENTENCES = 2000


@dataclass(frozen=True)
class Options:
    """The keywords of `train`, which describes them. `settings` holds all the others."""

    settings: Mapping[str, Any]
    dev: formats.Source | None = None
    drafts: formats.Source | None = None
    folds: int | None = None
    sample: int | None = None
    kb: KnowledgeBase | PathLike | None = None
    method: str | None = None
    preset: str | None = None
    start_from: Extractor | PathLike | None = None
    keep_labels: bool = False
    keep_all: bool = False
    labels: LabelSource | None = None
    output: PathLike | None = None
    overwrite: bool = False
    config: PathLike | None = None
    progress: bool = True

    @classmethod
    def of(cls, keywords: dict[str, Any]) -> Self:
        options = {
            field.name: keywords.pop(field.name) for field in fields(cls)[1:] if field.name in keywords
        }
        return cls(keywords, **options)

    def check(self, has_data: bool, pretraining: bool) -> None:
        if self.output is not None:
            check_target(Path(self.output), self.overwrite)
        if not has_data and not self.keep_all and self.drafts is None:
            raise SpanloreError("nothing to train on. Give labelled documents, or --drafts.")
        if self.start_from is not None and self.settings.get("encoder"):
            raise SpanloreError("--from brings its own encoder. Leave --encoder out.")
        if (self.keep_labels or self.keep_all) and self.start_from is None:
            raise SpanloreError(
                "--keep-labels and --keep-all keep those of another model. Name it with --from."
            )
        if self.folds is not None and (self.dev is not None or pretraining):
            raise SpanloreError("--folds is for `train` without --dev.")
        if self.sample is not None and self.sample < 1:
            raise SpanloreError(f"--sample is {self.sample}. Give 1 or more documents.")


@dataclass(frozen=True)
class Plan:
    """All that a run needs. Cross-validation repeats it with other `corpora`."""

    kind: Kind
    settings: TrainingSettings
    given: frozenset[str]  # the settings that the user chose for this run, which dev does not tune
    corpora: Sequence[list[Layout]]
    drafts: Sequence[Layout]
    dev: Sequence[Document]
    base: Model | None
    keep: Keep  # of the base
    store: Store | None
    pretraining: bool
    progress: bool
    output: Path | None


def planned(sources: Sequence[formats.Source], options: Options, pretraining: bool, notices: Notices) -> Plan:
    options.check(bool(sources), pretraining)
    store = None if options.kb is None else store_of(options.kb)
    keep: Keep = "all" if options.keep_all else "labels" if options.keep_labels else "weights"
    base = None if options.start_from is None else model_of(options.start_from, kb=False)
    default = base.weights.name if base and not base.inventory.is_imported else "span"
    kind, preset = choose(options.method, options.preset, default, pretraining)
    meanings = (base.settings.labels if base and keep != "weights" else {}) | read_labels(
        options.labels or {}
    )
    chosen = {**options.settings, "labels": meanings or None}
    settings = checked_settings(kind.settings, preset, options.config, chosen)
    given = frozenset(settings.model_fields_set)
    if base and keep == "all":
        if not (sources or options.drafts or base.provenance.examples):
            raise SpanloreError("nothing to train on: the model has no examples left. Name some.")
        if isinstance(base.settings, kind.settings):
            settings = checked_settings(
                kind.settings, {**base.settings.model_dump(), **preset}, options.config, chosen
            )
        kept = base.provenance.knowledge_base
        store = store or base.store or (store_of(kept) if kept else None)

    corpora = [labelled(source, kind.build.layers, notices) for source in sources]
    corpora = corpora if options.sample is None else sampled(corpora, options.sample, settings.seed)
    checked = list(chain(*corpora))
    drafts = [] if options.drafts is None else drafted(options.drafts, kind, checked, notices)
    dev = [] if options.dev is None else labelled(options.dev, kind.build.layers, notices)

    settled: dict[str, Any] = {
        "encoder": encoder_for(kind, base, settings.encoder, [*checked, *drafts], notices)
    }
    if store and Knowledge(store).terms and not (base and base.sentences):
        settled["sentence_encoder"] = sentence_encoder_for(settings.sentence_encoder, notices)
    if pretraining and sum(len(layout.sentence_ranges()) for layout in checked) >= ONE_PASS_SENTENCES:
        settled["epochs"] = settings.epochs or 1
    if base:
        labels = [*labels_in([*checked, *drafts]), *roles_in(layout.document for layout in checked)]
        note_left_behind(base, labels, keep, store is not None, notices)
    return Plan(
        kind=kind,
        settings=settings.model_copy(update=settled),
        given=given,
        corpora=corpora,
        drafts=drafts,
        dev=[layout.document for layout in dev],
        base=base,
        keep=keep,
        store=store,
        pretraining=pretraining,
        progress=options.progress,
        output=None if options.output is None else Path(options.output),
    )
