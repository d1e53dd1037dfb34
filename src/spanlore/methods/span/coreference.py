"""Each kept span chooses an earlier one as its antecedent, or none."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from spanlore.document import Span
from spanlore.methods.span.examples import Example
from spanlore.methods.span.network import DISTANCES, PairScorer, distance_kinds
from spanlore.methods.span.pruning import Kept, Pruner
from spanlore.methods.span.sampling import pair_distances, smote
from spanlore.methods.span.settings import SpanSettings
from spanlore.text.layout import Layout


@dataclass(frozen=True)
class Links:
    """`mentions` are a segment's kept spans, after the `remembered` ones of earlier segments."""

    mentions: Kept
    remembered: int
    later: Tensor  # [pairs]
    earlier: Tensor  # [pairs]
    hidden: Tensor  # [pairs, scorer_size]
    prior: Tensor  # [pairs, 1], from the pruner
    logits: Tensor  # [new mentions, 1 + mentions]; column 0 is "no antecedent"

    def chosen(self) -> Iterator[tuple[Span, Span]]:
        spans = self.mentions.spans
        for mention, column in zip(spans[self.remembered :], self.logits.argmax(1).tolist(), strict=True):
            if column:
                yield mention, spans[column - 1]


class CoreferenceHead(nn.Module):
    def __init__(self, size: int, settings: SpanSettings) -> None:
        super().__init__()
        self._settings = settings
        self.pruner = Pruner(size, settings)
        self.pairs = PairScorer(size, 1, DISTANCES, settings)
        self.gate = nn.Linear(2 * size, size) if settings.coreference_update else None

    def forward(self, layout: Layout, new: Kept, before: Kept | None) -> Links:
        """`before` holds the previous segment's mentions; those still in reach are carried on."""
        mentions = new if before is None else _joined(before, new, self._settings.coreference_reach)
        remembered, device = len(mentions.spans) - len(new.spans), new.rows.device
        starts, order = mentions.bounds[0], torch.arange(len(mentions.spans), device=device)
        in_reach = (order[:, None] > order) & (starts[:, None] - starts <= self._settings.coreference_reach)
        later, earlier = (in_reach & (order[:, None] >= remembered)).nonzero().T

        texts: dict[str, int] = {}
        numbers = [texts.setdefault(layout.text_of(span).casefold(), len(texts)) for span in mentions.spans]
        text = torch.tensor(numbers, device=device)
        kinds = distance_kinds(starts[later] - starts[earlier], text[later] == text[earlier])
        hidden = self.pairs(mentions.vectors, later, earlier, kinds)
        evidence = self.pruner.evidence(mentions.scores)
        prior = (evidence.index_select(0, later) + evidence.index_select(0, earlier))[:, None]

        scores = prior.new_full((len(new.spans), len(order)), -torch.inf)
        scores[later - remembered, earlier] = (self.pairs.finish(hidden) + prior)[:, 0]
        return Links(mentions, remembered, later, earlier, hidden, prior, nn.functional.pad(scores, (1, 0)))

    def updated(self, vectors: Tensor, links: Links) -> Tensor:
        """DyGIE's update: a gate mixes each mention with its expected antecedent (itself, if it has none)."""
        if self.gate is None:
            return vectors
        mentions, chances = links.mentions, links.logits.softmax(1)
        own = mentions.vectors[links.remembered :]
        expected = chances[:, :1] * own + chances[:, 1:] @ mentions.vectors.float()
        keep = self.gate(torch.cat([own, expected], dim=1)).sigmoid()
        mixed = keep * own + (1 - keep) * expected
        return vectors.index_copy(0, mentions.rows[links.remembered :], mixed.to(vectors.dtype))

    def loss(self, links: Links, example: Example) -> Tensor:
        """The marginal likelihood of each mention's right antecedents."""
        spans, clusters, device = links.mentions.spans, example.clusters or {}, links.logits.device
        cluster = torch.tensor([clusters.get(span, -1) for span in spans], device=device)
        same = (cluster[:, None] == cluster) & (cluster >= 0) & links.logits[:, 1:].isfinite()
        right = torch.cat([~same.any(1, keepdim=True), same], dim=1)
        losses = links.logits.logsumexp(1) - links.logits.masked_fill(~right, -torch.inf).logsumexp(1)
        loss = losses[torch.tensor([span not in example.orphans for span in spans], device=device)].sum()

        distances = pair_distances(links.mentions.vectors, links.later, links.earlier)
        if new := smote(same[links.later, links.earlier], distances, example.sentence_count, self._settings):
            # A new pair has no rival antecedents, so it has only to beat "none".
            scores = self.pairs.finish(new.between(links.hidden)) + new.between(links.prior)
            loss = loss + nn.functional.softplus(-scores).sum()
        return loss


def clusters_from(links: Iterable[tuple[Span, Span]]) -> list[list[Span]]:
    """`links` pairs mentions, in text order, with their antecedents."""
    clusters: dict[Span, list[Span]] = {}
    first: dict[Span, Span] = {}
    for mention, antecedent in links:
        root = first[mention] = first.get(antecedent, antecedent)
        clusters.setdefault(root, [root]).append(mention)
    return sorted(clusters.values())


def _joined(before: Kept, new: Kept, reach: int) -> Kept:
    gone = sum(span.start < new.spans[0].start - reach for span in before.spans)
    return Kept(
        torch.cat([before.rows[gone:], new.rows]),
        before.spans[gone:] + new.spans,
        torch.cat([before.vectors[gone:], new.vectors]),
        torch.cat([before.scores[gone:], new.scores]),
    )
