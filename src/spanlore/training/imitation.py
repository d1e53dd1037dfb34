"""How a pruned student learns: from its teacher's scores, and from the vectors that its teacher's heads read.

The student has those heads, so the vectors teach it every layer of annotation at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn

from spanlore.backends.torch.pooling import word_means
from spanlore.methods.span.examples import Example
from spanlore.methods.span.method import SpanMethod
from spanlore.training.pruning import Probe, weighting

_TEMPERING = 0.2  # a gradient's size is raised to this power, or a few unsure spans would decide everything
_VECTORS_WEIGHT = 8.0
_OUTSIDE_SPANS = 0.2  # how much a subword counts that is in no annotation


@dataclass
class Lesson:
    example: Example
    vectors: list[Tensor]  # the teacher's [subwords, width], for each window

    @property
    def subwords(self) -> int:
        return self.example.subwords

    @property
    def sentence_count(self) -> int:
        return self.example.sentence_count

    def emphasis(self) -> Tensor:
        """[subwords] of all windows"""
        rows = []
        for window in self.example.segment.windows:
            rows.append(row := torch.full((window.subwords,), _OUTSIDE_SPANS))
            for span in filter(window.seen.contains, self.example.positives):
                first, end = (window.edges[word - window.seen.start] for word in span)
                row[first:end] = 1
        return torch.cat(rows)


def probes_of(student: SpanMethod, lesson: Lesson) -> list[Probe]:
    """The gradient of the heads' loss points to each span's nearest rival. Random signs keep spans from cancelling."""
    vectors = [own.to(student.encoder.device).float().requires_grad_() for own in lesson.vectors]
    loss = _heads_loss(student, replace(lesson.example, teacher=None), vectors)
    gradients, probes = torch.autograd.grad(loss, vectors, materialize_grads=True), []
    for window, gradient in zip(lesson.example.segment.windows, gradients, strict=True):
        sizes = gradient.norm(dim=1, keepdim=True).clamp(min=1e-12)
        probes.append(
            Probe(window.block, torch.randn_like(sizes).sign() * gradient * sizes ** (_TEMPERING - 1))
        )
    return probes


class Imitation(nn.Module):
    """An error in a vector counts by how much the heads mind it, as a share of how much the `typical` ones vary."""

    metric: Tensor

    def __init__(self, student: SpanMethod, typical: Sequence[Lesson], probes: Sequence[Probe]) -> None:
        super().__init__()
        self.student = student
        gradients = torch.cat([probe.gradient for probe in probes])
        metric = weighting(gradients.T @ gradients)
        vectors = torch.cat([own for lesson in typical for own in lesson.vectors]).to(metric)
        self.register_buffer("metric", metric / (vectors @ metric).var(0).sum().sqrt())

    def forward(self, lessons: Sequence[Lesson]) -> Tensor:
        student = self.student.eval()  # the teacher's vectors were made without dropout
        examples = [lesson.example for lesson in lessons]
        vectors = student.network.subwords([[own.block] for e in examples for own in e.segment.windows])
        wanted = torch.cat([own for lesson in lessons for own in lesson.vectors]).to(self.metric)
        errors = ((torch.cat(vectors) - wanted) @ self.metric).float().square().sum(1)
        loss = _VECTORS_WEIGHT * (errors * torch.cat([own.emphasis() for own in lessons]).to(errors)).sum()
        waiting = iter(vectors)
        # On a sentence's few rows, bfloat16 would spend more on compiling kernels than it saves.
        with torch.autocast(wanted.device.type, enabled=False):
            for example in examples:
                loss = loss + _heads_loss(student, example, [next(waiting) for _ in example.segment.windows])
        return loss / len(wanted)


def _heads_loss(student: SpanMethod, example: Example, subwords: Sequence[Tensor]) -> Tensor:
    words = [
        word_means(own[None], torch.tensor([window.edges], device=own.device))[0]
        for window, own in zip(example.segment.windows, subwords, strict=True)
    ]
    return student.heads.loss(example, words)
