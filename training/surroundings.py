"""The lanes `surroundings`, which the engine's own stages compute, and the head `gain`."""

from itertools import product

import torch
from torch import Tensor
from torch.nn import functional

from . import native
from .frame import Task
from .network import Form

WIDTH, HEIGHT = 384, 216
FORM = Form(
    metadata={
        "format_version": "2",
        "lanes": "surroundings",
        "head": "gain",
        "controls": "",
        "size": f"{WIDTH}x{HEIGHT}",
    },
    blend_scale=0.875,
    lane_scales=(0.4,) * 16,
    head_scales=(0.02, 0.02, 0.02, 0.04),
)


def gain(head: Tensor, distance: Tensor) -> Tensor:
    """In octaves of the display code. The fourth channel is common to all colours; the sky has none."""
    return (head[..., :3] + head[..., 3:]).clamp(-4, 2) * (distance > 0)[..., None]


def _luminance(colour: Tensor) -> Tensor:
    return (colour * torch.tensor([0.2126, 0.7152, 0.0722])).sum(3, keepdim=True)


def _smoothed(gains: Tensor, colour: Tensor, distance: Tensor, stride: int) -> Tensor:
    """As SmoothGainStage."""
    _, height, width, _ = gains.shape
    log_distance = torch.where(distance > 0, distance.log2(), 1000)[..., None]
    own = torch.cat([gains, log_distance, _luminance(colour)], 3)
    padded = functional.pad(own.movedim(3, 1), (2 * stride,) * 4, "replicate").movedim(1, 3)
    total, weights = torch.zeros_like(gains), torch.zeros_like(gains)
    for x, y in product(range(5), repeat=2):
        other = padded[:, y * stride : y * stride + height, x * stride : x * stride + width]
        change, gap, contrast = (other - own).split([3, 1, 1], 3)
        step = _luminance(change) * (0.25 + contrast.abs() / 0.03).clamp(max=1) / 0.07
        weight = (3 - abs(x - 2)) * (3 - abs(y - 2)) * (-step.square()).exp2() / (1 + (8 * gap) ** 4)
        total, weights = total + weight * other[..., :3], weights + weight
    return total / weights


def task(colour: Tensor, distance: Tensor, slopes: Tensor, *, as_shown: bool = False) -> Task:
    """`distance` [batch, y, x] is zero for the sky. `slopes` are tangents of half the vertical view."""
    count, height, width = distance.shape
    proxies = functional.pad(colour, (0, 1)).half().contiguous()
    places, normals, estimates = (colour.new_empty(count, height, width, floats) for floats in (4, 2, 10))
    sums, lanes = colour.new_empty(count, 3, 48, 48, 10), proxies.new_empty(count, height, width, 16)
    inputs = (proxies, distance.contiguous(), slopes.contiguous())
    native.launch(
        "surrounding_lanes",
        colour.device,
        count,
        width,
        height,
        *inputs,
        places,
        normals,
        estimates,
        sums,
        lanes,
    )

    def apply(head: Tensor) -> Tensor:
        gains = gain(head, distance)
        # Training leaves the smoothing out, so that the network does not rely on it.
        for stride in (3, 1) if as_shown else ():
            gains = _smoothed(gains, colour, distance, stride)
        return colour * gains.exp2()

    return Task(lanes.float(), apply)
