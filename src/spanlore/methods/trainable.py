"""What training knows of a method."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from spanlore.core.errors import Notices
from spanlore.knowledge.sources import Knowledge
from spanlore.methods.protocol import Inventory, Weights
from spanlore.text.layout import Layout

if TYPE_CHECKING:
    from torch import Tensor, nn

    from spanlore.backends.torch.encoder import Encoder


class Setup(NamedTuple):
    """What an inventory depends on, besides the data and the settings."""

    pretraining: bool = False
    earlier: Inventory | None = None  # of the model that training starts from
    knowledge: Knowledge | None = None
    marker: int | None = None  # the encoder's mask subword, if it can read markers
    has_lm_head: bool = False
    needs_cases: bool = False  # whether the encoder drops letter case, and can be told it by types


class Method(Weights, Protocol):
    """A torch module, built from an encoder, settings, an inventory and any knowledge to read in training."""

    layers: tuple[str, ...]  # of annotation, that it can learn
    effort: float  # a factor on the epochs
    encoder: "Encoder"

    @property
    def heads(self) -> "nn.Module":
        """Its weights besides the encoder's."""

    @staticmethod
    def take_inventory(layouts: Sequence[Layout], settings: Any, setup: Setup) -> Inventory: ...

    def inherit(self, source: Any) -> None:
        """Take over what fits of the heads of another model of this method."""

    def examples(self, layouts: Sequence[Layout], notices: Notices, pretraining: bool) -> Sequence[Any]:
        """The training examples of one corpus."""

    def forward(self, examples: Sequence[Any]) -> "Tensor":
        """Their mean loss. Any random numbers are drawn from torch."""
