"""A span may be a record's anchor, and each span near an anchor may fill any of its roles."""

import numpy as np
import torch
from torch import Tensor, nn

from spanlore.backends.network import Indices
from spanlore.backends.torch.inheriting import inherit
from spanlore.backends.torch.losses import summed_cross_entropy
from spanlore.methods.span.network import NONE_BIAS
from spanlore.methods.span.pairing import DISTANCES, as_spans
from spanlore.methods.span.records.gold import GoldRecord, GoldRecords
from spanlore.methods.span.records.pairs import PLACINGS, field_pairs
from spanlore.methods.span.settings import SpanInventory, SpanSettings
from spanlore.text.layout import Layout

_FIELD_BIAS = -7.0  # a role has one span or none among hundreds


class FieldScorer(nn.Module):
    """A role's logit is what the span alone says of it, plus what its pair with the anchor does."""

    def __init__(self, size: int, roles: int, settings: SpanSettings) -> None:
        super().__init__()
        hidden = settings.scorer_size
        self.anchor, self.field = nn.Linear(size, 2 * hidden), nn.Linear(size, hidden)
        self.distances, self.placings = nn.Embedding(DISTANCES, hidden), nn.Embedding(PLACINGS, hidden)
        self.alone, self.paired = nn.Linear(size, roles), nn.Linear(hidden, roles, bias=False)
        nn.init.constant_(self.alone.bias, _FIELD_BIAS)

    def forward(
        self, vectors: Tensor, anchors: Tensor, fields: Tensor, distances: Tensor, placings: Tensor
    ) -> Tensor:
        """[spans, size] and the columns of `FieldPairs`, for one anchor -> [pairs, roles]"""
        shift, scale = self.anchor(vectors.index_select(0, anchors[:1])).chunk(2, dim=-1)
        spans = vectors.index_select(0, fields)
        hidden = shift + (1 + scale) * self.field(spans) + self.distances(distances) + self.placings(placings)
        logits: Tensor = self.alone(spans) + self.paired(hidden.relu())
        return logits.float()


class RecordHead(nn.Module):
    def __init__(self, size: int, settings: SpanSettings, inventory: SpanInventory) -> None:
        super().__init__()
        self._inventory, self._classes = inventory, ["", *inventory.record_roles]
        self.anchors = nn.Linear(size, len(self._classes))
        self.anchors.bias.data[0] = NONE_BIAS
        self.fields = FieldScorer(size, max(1, len(inventory.roles)), settings)

    def inherit(self, source: "RecordHead") -> None:
        ours, theirs, roles = self.fields, source.fields, (self._inventory.roles, source._inventory.roles)
        inherit(self.anchors, source.anchors, self.anchors, self._classes, source._classes)
        for name, layer in ours.named_children():
            by_role = layer if layer in (ours.alone, ours.paired) else None
            inherit(layer, theirs.get_submodule(name), by_role, *roles)

    def loss(self, gold: GoldRecords, layout: Layout, spans: Indices, vectors: Tensor) -> Tensor:
        rows = {span: row for row, span in enumerate(as_spans(spans))}
        labels = np.zeros(len(spans), np.int64)
        labels[[rows[anchor] for anchor in gold.by_anchor]] = [
            record.label for record in gold.by_anchor.values()
        ]
        judged, known = gold.judged(spans), layout.document.annotated_record_labels
        unannotated = [False, *(known is not None and label not in known for label in self._classes[1:])]
        logits = self.anchors(vectors).float()[torch.from_numpy(judged)]
        loss = summed_cross_entropy(logits, labels[judged].tolist(), unannotated)
        starts = np.sort([anchor.start for anchor in gold.by_anchor])
        for anchor, record in gold.by_anchor.items():
            pairs = field_pairs(layout, spans, rows[anchor], starts, self._inventory.record_reach)
            logits = self.fields(vectors, *(torch.from_numpy(column).to(vectors.device) for column in pairs))
            loss = loss + _field_loss(record, spans[pairs.fields], logits)
        return loss


def _field_loss(record: GoldRecord, spans: Indices, logits: Tensor) -> Tensor:
    """Of a role that is not complete, only the known fields and the spans that overlap them are judged."""
    targets, judged = np.zeros((2, *logits.shape), np.float32)
    judged[:, list(record.complete)] = 1
    for (start, end), role in record.fields:
        targets[(spans[:, 0] == start) & (spans[:, 1] == end), role] = 1
        judged[(spans[:, 0] < end) & (start < spans[:, 1]), role] = 1
    return nn.functional.binary_cross_entropy_with_logits(
        logits, logits.new_tensor(targets), logits.new_tensor(judged), reduction="sum"
    )
