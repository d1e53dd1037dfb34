"""Weights that extract by int8 graphs, as an export does, and open torch only to learn or to run on a GPU."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from spanlore.backends.files import FACTS, FULL_WEIGHTS, TOKENIZER, WORD_TABLE, Files, tensor_in, write_files
from spanlore.backends.gpu import has_gpu
from spanlore.knowledge.sources import Knowledge
from spanlore.methods.protocol import Inventory, Predictor
from spanlore.methods.settings import TrainingSettings
from spanlore.methods.trainable import Method
from spanlore.model import folder
from spanlore.model.exported import Exported
from spanlore.model.torch_weights import read_method

TABLE_NAME = "word_table"  # among the graphs' facts: its name in the encoder's weights


@dataclass(eq=False, repr=False)
class Compiled:
    """`full` has the encoder's and the heads' files. Its word table and tokenizer serve the `graphs` too."""

    name: str
    settings: TrainingSettings
    inventory: Inventory
    full: Files
    graphs: Files

    def predictor_for(self, knowledge: Knowledge | None) -> Predictor:
        return (self.method if has_gpu() else self.exported).predictor_for(knowledge)

    @cached_property
    def exported(self) -> Exported:
        table = json.loads(bytes(self.graphs[FACTS][:]))[TABLE_NAME]
        shared = {
            WORD_TABLE: tensor_in(self.full[f"{folder.ENCODER}/{FULL_WEIGHTS}"], table),
            TOKENIZER: self.full[f"{folder.ENCODER}/{TOKENIZER}"],
        }
        return Exported(self.name, self.settings, self.inventory, {**self.graphs, **shared})

    @cached_property
    def method(self) -> Method:
        """transformers reads only folders, and the model's own may have moved or changed by now."""
        with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            write_files(Path(scratch), self.full)
            return read_method(Path(scratch), self.name, self.settings, self.inventory)
