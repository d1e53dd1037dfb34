"""The weights of an exported model: ONNX graphs, which extract without torch and cannot learn."""

from dataclasses import dataclass
from functools import cached_property

from spanlore.backends.files import Files
from spanlore.backends.network import FrozenNetwork
from spanlore.knowledge.sources import Knowledge
from spanlore.methods.catalogue import KINDS
from spanlore.methods.protocol import Inventory, Predictor
from spanlore.methods.settings import TrainingSettings


@dataclass(eq=False, repr=False)
class Exported:
    name: str
    settings: TrainingSettings
    inventory: Inventory
    graphs: Files

    def predictor_for(self, knowledge: Knowledge | None) -> Predictor:
        return KINDS[self.name].predictor_on(self._network, self.settings, self.inventory, knowledge)

    @cached_property
    def _network(self) -> FrozenNetwork:
        return on_onnxruntime(self.graphs)


def on_onnxruntime(graphs: Files) -> FrozenNetwork:
    from spanlore.backends.onnx import OnnxNetwork

    return OnnxNetwork(graphs)
