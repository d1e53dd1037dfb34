"""The methods by name, for the code that wires them. Only `Kind.build` imports torch."""

from collections.abc import Mapping, Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from pydantic import BaseModel

from spanlore.core.document import Document
from spanlore.core.errors import SpanloreError
from spanlore.methods.settings import TrainingSettings
from spanlore.methods.span import settings as span
from spanlore.methods.tagger import settings as tagger
from spanlore.methods.template import settings as template

if TYPE_CHECKING:
    from spanlore.methods.span.method import SpanMethod
    from spanlore.methods.tagger.method import TaggerMethod
    from spanlore.methods.template.method import TemplateMethod

    Method = SpanMethod | TaggerMethod | TemplateMethod


class Predictor(Protocol):
    """The part of a method that extracts."""

    name: str
    settings: Any
    inventory: Any

    @property
    def symmetric(self) -> Sequence[str]: ...

    def predict(self, documents: Sequence[Document]) -> list[Document]: ...


class Kind(NamedTuple):
    method: str
    settings: type[TrainingSettings]
    inventory: type[BaseModel]
    presets: Mapping[str, Mapping[str, Any]]
    encoder: str = "roberta-base"
    multilingual_encoder: str = "xlm-roberta-base"
    generative: bool = False

    @property
    def build(self) -> Any:
        """The method's class."""
        return resolve_name(f"spanlore.methods.{self.method}")


KINDS = {
    "span": Kind("span.method:SpanMethod", span.SpanSettings, span.SpanInventory, span.PRESETS),
    "tagger": Kind(
        "tagger.method:TaggerMethod", tagger.TaggerSettings, tagger.TaggerInventory, tagger.PRESETS
    ),
    "template": Kind(
        "template.method:TemplateMethod",
        template.TemplateSettings,
        template.TemplateInventory,
        template.PRESETS,
        "facebook/bart-base",
        "google/mt5-base",
        generative=True,
    ),
}


def choose(
    method: str | None, preset: str | None, default: str, pretraining: bool
) -> tuple[Kind, Mapping[str, Any]]:
    """A method and its preset's settings. A preset alone names its method."""
    owners = {preset: name for name, kind in KINDS.items() for preset in kind.presets}
    if preset is not None and preset not in owners:
        raise SpanloreError(f"unknown preset {preset!r}. Choose from: {', '.join(owners)}.")
    name = method or owners.get(preset or "", default)
    if name not in KINDS:
        raise SpanloreError(f"unknown method {name!r}. Choose from: {', '.join(KINDS)}.")
    if preset is not None and owners[preset] != name:
        raise SpanloreError(f"the preset {preset} is for the {owners[preset]} method. Leave --method out.")
    recipe = dict(KINDS[name].presets[preset] if preset else {})
    for_pretraining = recipe.pop("pretraining", {})
    return KINDS[name], recipe | (for_pretraining if pretraining else {})
