"""The public object: a trained model."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import tee
from pathlib import Path

from safetensors.torch import load_file, save_file

from spanlore import formats
from spanlore.document import Document
from spanlore.errors import Notices, SpanloreError
from spanlore.evaluation import scores_of
from spanlore.methods.span.method import SpanMethod
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.nn.encoder import Encoder
from spanlore.nn.hardware import best_device
from spanlore.output import PathLike
from spanlore.runtime import folder
from spanlore.scoring import Pair, Scores
from spanlore.text.layout import Layout

_CHARACTERS_AT_ONCE = 30_000
_DOCUMENTS_AT_ONCE = 128


class Extractor:
    """Made by `spanlore.train` or `spanlore.load`. `notices` holds what training repaired or left out."""

    def __init__(self, method: SpanMethod, examples: Sequence[Document], notices: Notices) -> None:
        self._method = method
        self._examples = examples
        self.notices = notices

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self._method.inventory.labels)

    def extract(self, text: str | Document) -> Document:
        """The text with the model's annotations, in place of any that it had."""
        return next(self.extract_many([text]))

    def extract_many(self, texts: Iterable[str | Document]) -> Iterator[Document]:
        """One document for each input, in order. Lazy: it reads at most 128 inputs ahead."""
        if isinstance(texts, str):
            raise SpanloreError("extract_many takes several texts. For one, call extract.")
        held: list[Document] = []
        characters = 0
        for text in texts:
            held.append(text if isinstance(text, Document) else Document(text))
            characters += len(held[-1].text)
            if characters >= _CHARACTERS_AT_ONCE or len(held) == _DOCUMENTS_AT_ONCE:
                yield from self._method.predict(held)
                held, characters = [], 0
        yield from self._method.predict(held)

    def evaluate(
        self, documents: formats.Source, *, report: PathLike | None = None, overwrite: bool = False
    ) -> Scores:
        """Scores against labelled documents. `report` names an HTML page of the scores and each error."""
        notices = Notices()
        pairs = self._pairs(formats.documents_of(documents, notices), notices)
        return scores_of(pairs, notices, report, overwrite)

    def save(self, path: PathLike, *, overwrite: bool = False) -> None:
        """Write a folder that works offline and after a move. It includes the training examples."""
        method = self._method
        manifest = folder.Manifest(
            method="span", settings=method.settings.model_dump(), inventory=method.inventory.model_dump()
        )
        with folder.writing(Path(path), manifest, overwrite) as draft:
            method.encoder.save(draft / folder.ENCODER)
            save_file(method.heads.state_dict(), draft / folder.HEADS)
            if self._examples:
                formats.write(self._examples, draft / folder.EXAMPLES)

    def _pairs(self, documents: Iterable[Document], notices: Notices) -> Iterator[Pair]:
        gold, inputs = tee(documents)
        for expected, found in zip(gold, self.extract_many(inputs), strict=True):
            if not self._known_sentences.isdisjoint(_sentences(expected)):
                message = (
                    "Gold documents that share a sentence with the training examples, flattering the scores"
                )
                notices.add("seen-in-training", message, expected.place)
            yield expected, found

    @cached_property
    def _known_sentences(self) -> frozenset[str]:
        return frozenset(sentence for document in self._examples for sentence in _sentences(document))


def load(path: PathLike) -> Extractor:
    """Open a model folder, on a GPU if there is one."""
    path = Path(path)
    manifest = folder.read_manifest(path)
    if manifest.method != "span":
        raise SpanloreError(
            f"uses the method {manifest.method!r}, which is unknown. Upgrade spanlore.", str(path)
        )
    try:
        settings, inventory = SpanSettings(**manifest.settings), SpanInventory(**manifest.inventory)
        method = SpanMethod(Encoder(str(path / folder.ENCODER)), settings, inventory)
        method.heads.load_state_dict(load_file(path / folder.HEADS))
    except (ValueError, RuntimeError) as error:
        raise folder.damaged(path, f"{folder.MANIFEST} does not fit the weights") from error
    examples = formats.read(path / folder.EXAMPLES) if (path / folder.EXAMPLES).exists() else []
    return Extractor(method.to(best_device()).eval(), examples, Notices())


def _sentences(document: Document) -> Iterator[str]:
    layout = Layout.of(document)
    return ("".join(layout.text_of(words).split()) for words in layout.sentence_ranges())
