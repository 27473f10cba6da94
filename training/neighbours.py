"""The lanes `neighbours` and the head `filter`, as src/frame/neighbours.hpp defines them."""

import torch
from torch import Tensor
from torch.nn import functional

from .frame import Task, reproject
from .network import Form

FORM = Form(
    metadata={"format_version": "2", "lanes": "neighbours", "head": "filter", "controls": "structure"},
    blend_scale=1,
    lane_scales=(0.25,) * 16,
    head_scales=(0.04, 0.02, 0.02, 0.15),
)
CONTRAST_FLOOR = 0.02
NEW_FRAME_SHARE = 0.25
_RING = ((-1, 0), (1, 0), (0, -1), (0, 1), (-1, -1), (1, -1), (-1, 1), (1, 1))


def _luma(colour: Tensor) -> Tensor:
    red, green, blue = colour.split(1, -1)
    return (red + 2 * green + blue) / 4


def _around(picture: Tensor, steps: tuple[tuple[int, int], ...]) -> Tensor:
    """[step, batch, y, x, channel]: each neighbour less the pixel. The edge is repeated."""
    _, height, width, _ = picture.shape
    padded = functional.pad(picture.movedim(3, 1), (2, 2, 2, 2), "replicate").movedim(1, 3).contiguous()
    return torch.stack([padded[:, 2 + y : 2 + y + height, 2 + x : 2 + x + width] for x, y in steps]) - picture


def _chroma_size(change: Tensor) -> Tensor:
    return (change - _luma(change)).abs().sum(-1, keepdim=True)


def recall(average: Tensor, motion: Tensor, colour: Tensor) -> Tensor:
    """The running average, moved to this frame. Where it has nothing, the frame stands in."""
    moved = reproject(average, motion)
    return torch.where(moved.valid, moved.colour, colour)


def next_average(colour: Tensor, recalled: Tensor) -> Tensor:
    """History holds inputs and never results, so equal frames give equal results."""
    ring = _around(colour, _RING)
    low, high = ring.amin(0).clamp(max=0), ring.amax(0).clamp(min=0)
    slack = 0.25 * (high - low)
    past = (recalled - colour).clamp(low - slack, high + slack)
    return colour + (1 - NEW_FRAME_SHARE) * functional.softshrink(past, 0.5 / 255)


def task(colour: Tensor, recalled: Tensor, structure: float = 1) -> Task:
    luma, ring, past = _luma(colour), _around(colour, _RING), recalled - colour
    steps = _luma(ring)
    wide = _around(luma, ((-2, 0), (2, 0), (0, -2), (0, 2))).mean(0)
    past_bend = _around(_luma(recalled), _RING[:4]).mean(0)
    differences = torch.cat([*steps, wide, _luma(past), past_bend], -1)
    power = differences.square().mean(-1, keepdim=True)
    contrast = (power + CONTRAST_FLOOR**2).sqrt()
    across, down = ring[:2].mean(0), ring[2:4].mean(0)
    chroma = torch.cat([_chroma_size(across + down) / 2, _chroma_size(past)], -1)
    levels = [2 * luma - 1, (contrast / CONTRAST_FLOOR).log2() / 2 - 1, torch.ones_like(luma)]
    lanes = torch.cat([differences / contrast, (chroma / contrast).clamp(max=4), *levels], -1)

    # How colour changes with luma around here, so that a change of luma moves along the edge's own colours.
    line = 1 + ((ring - steps) * steps).mean(0) / (steps.square().mean(0) + CONTRAST_FLOOR**2)

    def apply(head: Tensor) -> Tensor:
        along_line, blur_across, blur_down, logit = head.split(1, -1)
        change = along_line * power.sqrt() * line + blur_across * across + blur_down * down
        return colour + structure * (change + FORM.blend_scale * logit.sigmoid() * past)

    return Task(lanes.half().float(), apply)
