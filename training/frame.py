"""From pictures to features and from the head back to pictures, as the pass does it.

Pictures are [batch, y, x, 3], display-coded, in [0, 1]. Motion is [batch, y, x, 2] in pixels and points from
the current frame to the previous one.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from . import network


class History(NamedTuple):
    """The previous result, moved to the current frame."""

    colour: Tensor
    valid: Tensor  # [batch, y, x, 1]


def no_history(colour: Tensor) -> History:
    return History(colour, torch.zeros_like(colour[..., :1], dtype=torch.bool))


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


def control_lanes(structure: Tensor, auto_mask: Tensor) -> Tensor:
    """Lanes 10 to 15, [batch, 6], for the default style, tone and skin."""
    zero, one = torch.zeros_like(structure), torch.ones_like(structure)
    masked = torch.where(auto_mask, structure, -one)
    return torch.stack([zero, one, torch.where(auto_mask, one, structure), masked, masked, zero], -1)


def features(colour: Tensor, history: History, controls: Tensor) -> Tensor:
    """The noise lanes are left at zero: the models trained here give them no weight."""
    batch, height, width, _ = colour.shape
    colours = torch.cat([colour, torch.where(history.valid, history.colour, colour)], -1)
    lanes = colour.new_zeros(batch, height, width, 16)
    lanes[..., 3] = 1
    lanes[..., 4:10] = (colours.half() - 0.5) * 0.125
    lanes[..., 10:] = controls.half()[:, None, None]
    return lanes


def compose(colour: Tensor, history: History, head: Tensor, blend_scale: float) -> Tensor:
    residual, logit = head.split([3, 1], -1)
    current = (colour + residual / 4).clamp(0, 1)
    return current + (blend_scale * logit.sigmoid() * history.valid) * (history.colour - current)


def enhance(weights: network.Weights, colour: Tensor, history: History, structure: float = 1.0) -> Tensor:
    """One frame of any size through the whole pass."""
    batch, height, width, _ = colour.shape
    strength = colour.new_full((batch,), structure)
    lanes = features(colour, history, control_lanes(strength, torch.ones_like(strength, dtype=torch.bool)))

    def mirrored(size: int) -> Tensor:
        index = torch.arange(size + -size % weights.topology.field_unit, device=colour.device)
        return torch.where(index < size, index, (2 * size - 2 - index).clamp(min=0))

    head = network.run(weights, lanes[:, mirrored(height)][:, :, mirrored(width)])
    return compose(colour, history, head[:, :height, :width], weights.blend_scale)
