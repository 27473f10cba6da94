"""One training step, and a tally of how well the steps did."""

from collections.abc import Callable

import torch
from torch import Tensor

from .frame import Batch, Examples, Task
from .network import Network
from .optimizer import Optimizer
from .pictures import decibels
from .recipes import Recipe
from .twins import Twins

CRAWL_WEIGHT = 10
REGRET_WEIGHT = 3
MAP_LIMIT = 2.5  # a channel's rms; its peaks, at strong edges, are some fifty times that


def swelling(maps: list[Tensor]) -> Tensor:
    """A penalty on large channels: with no normalisation, maps would grow until they saturate."""
    powers = torch.cat([x[:: max(1, len(x) // 8)].square().mean((0, 1, 2)) for x in maps])
    return (powers / MAP_LIMIT**2).clamp(min=1).log().square().mean()


def regret(errors: Tensor, pairs: int) -> Tensor:
    """By how much history has raised the rms error, summed over the pairs in which it has."""
    alone, with_history = (errors[: 2 * pairs] + (0.2 / 255) ** 2).sqrt().view(pairs, 2).unbind(1)
    return (with_history - alone.detach()).relu().sum()


class Tally:
    """Mean PSNR of inputs and results, by kind of example."""

    def __init__(self, kinds: tuple[str, ...]) -> None:
        self.kinds = kinds
        self.sums = torch.zeros(len(kinds), 3)

    def add(self, batch: Batch, results: Tensor) -> None:
        before, after = (
            decibels(pictures.clamp(0, 1), batch.targets) for pictures in (batch.inputs, results)
        )
        self.sums.index_add_(0, batch.kinds, torch.stack([before, after, torch.ones_like(after)], 1))

    def report(self) -> str:
        """Since the last report."""
        rows = zip(self.kinds, self.sums.tolist(), strict=True)
        self.sums.zero_()
        return "  ".join(
            f"{kind} {before / count:.1f}{(after - before) / count:+.2f}"
            for kind, (before, after, count) in rows
            if count > 0
        )


class Trainer:
    def __init__(
        self, model: Network, examples: Examples, batch: int, recipe: Recipe, *, fused: bool
    ) -> None:
        self.model, self.examples, self.batch = model, examples, batch
        self.recipe, self.fused = recipe, fused
        self.optimizer = Optimizer(model)
        self.tally = Tally(examples.kinds)

    def step(self) -> None:
        batch = self.examples.batch(torch.randint(len(self.examples), (self.batch,)))
        count = int(self.batch * self.recipe.twin_share)
        twins = Twins(batch, count)
        maps: list[Tensor] = []
        both = Task(torch.cat([batch.task.lanes, twins.lanes]), lambda head: head)
        heads = both.run(self.model.weights(), fused=self.fused, maps=maps)
        head, twin_head = heads.split([self.batch, count])
        results = batch.task.apply(head)
        errors = (results - batch.targets).square().mean((1, 2, 3))
        crawl = CRAWL_WEIGHT * twins.crawl(twin_head, head, results)
        # The root of each example's error keeps skies and dark scenes from drowning among the busy ones.
        misses = (errors + crawl + self.recipe.error_floor**2).sqrt().sum()
        misses = misses + REGRET_WEIGHT * regret(errors, batch.pairs)
        self.optimizer.step(misses / self.batch + 0.004 * swelling(maps))
        self.model.confine()
        self.tally.add(batch, results.detach())

    def captured_step(self) -> Callable[[], None]:
        """The step as one CUDA graph: it has about a thousand small kernels."""
        stream = torch.cuda.Stream()
        stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(stream):
            for _ in range(3):
                self.step()
        torch.cuda.synchronize()
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=stream):
            self.step()
        return graph.replay
