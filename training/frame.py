"""What all kinds of model share on the way from pictures to lanes, and from the head back to pictures.

Pictures are [batch, y, x, 3], display-coded, in [0, 1]. Motion is [batch, y, x, 2] in pixels and points from
the current frame to the previous one.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import torch
from torch import Tensor
from torch.nn import functional

from . import network


class History(NamedTuple):
    """An earlier picture, moved to the current frame."""

    colour: Tensor
    valid: Tensor  # [batch, y, x, 1]


def reproject(previous: Tensor, motion: Tensor) -> History:
    """Catmull-Rom without its corners, as five bilinear samples."""
    _, height, width, _ = previous.shape
    x = torch.arange(width, device=motion.device) + motion[..., 0]
    y = torch.arange(height, device=motion.device)[:, None] + motion[..., 1]
    valid = (x >= -0.5) & (x <= width - 0.5) & (y >= -0.5) & (y <= height - 0.5)

    def taps(position: Tensor, size: int) -> tuple[list[Tensor], list[Tensor]]:
        texel = position.floor()
        f = position - texel
        first, last = -0.5 * f * (1 - f) ** 2, -0.5 * f * f * (1 - f)
        middle = 1 - first - last
        inner = (0.5 + (2 - 1.5 * f) * f) * f / middle
        return [(texel + 0.5 + step) * (2 / size) - 1 for step in (-1, inner, 2)], [first, middle, last]

    (xs, x_weights), (ys, y_weights) = taps(x, width), taps(y, height)
    cross = [(1, 0), (0, 1), (1, 1), (2, 1), (1, 2)]
    grid = torch.stack([torch.cat([xs[i] for i, _ in cross], 1), torch.cat([ys[j] for _, j in cross], 1)], -1)
    weights = torch.stack([x_weights[i] * y_weights[j] for i, j in cross], 1)[:, None]
    samples = functional.grid_sample(
        previous.permute(0, 3, 1, 2), grid, padding_mode="border", align_corners=False
    )
    colour = (samples.unflatten(2, (5, height)) * weights).sum(2) / weights.sum(2)
    return History(colour.permute(0, 2, 3, 1), valid[..., None])


def mirrored(lanes: Tensor, unit: int) -> Tensor:
    """The picture reflected into the field, whose sides are multiples of `unit`."""
    for axis in (1, 2):
        size = lanes.shape[axis]
        if size % unit:
            index = torch.arange(size + -size % unit, device=lanes.device)
            lanes = lanes.index_select(
                axis, torch.where(index < size, index, (2 * size - 2 - index).clamp(min=0))
            )
    return lanes


class Task(NamedTuple):
    """Pictures on their way through a model."""

    lanes: Tensor
    apply: Callable[[Tensor], Tensor]  # from the head to the result

    def run(
        self, weights: network.Weights, *, fused: bool = False, maps: list[Tensor] | None = None
    ) -> Tensor:
        _, height, width, _ = self.lanes.shape
        head = network.run(weights, mirrored(self.lanes, weights.topology.field_unit), fused=fused, maps=maps)
        return self.apply(head[:, :height, :width])


class Batch(NamedTuple):
    task: Task
    inputs: Tensor
    targets: Tensor
    kinds: Tensor  # indices into the examples' `kinds`
    # The first examples' lanes with black outside a mask, if the result inside it should stay the same.
    on_black: Callable[[Tensor], Tensor] | None = None
    pairs: int = 0  # of first examples that are alike, but for the history that only the second has


class Examples(Protocol):
    """Training material, kept on the device."""

    @property
    def kinds(self) -> tuple[str, ...]: ...

    def __len__(self) -> int: ...

    def batch(self, numbers: Tensor) -> Batch:
        """Never waits for the host, so a CUDA graph can hold it."""
