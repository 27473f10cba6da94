"""Examples from a user's own frames, for a model that sees colour and adds a change of colour to it."""

from pathlib import Path

import torch
from torch import Tensor

from .frame import Batch, Task
from .network import Form
from .pictures import pictures_in, read_picture

# Of version 1's lanes it reads the constant and the colour. It has no use for history.
FORM = Form(
    metadata={"format_version": "2", "lanes": "colour", "head": "residual", "controls": ""},
    blend_scale=0,
    lane_scales=(0, 0, 0, 0.4, 12, 12, 12, *(0,) * 9),
    head_scales=(0.02, 0.02, 0.02, 0),
)


def task(colour: Tensor) -> Task:
    lanes = colour.new_zeros(*colour.shape[:3], 16)
    lanes[..., 3] = 1
    lanes[..., 4:7] = (colour.half() - 0.5) * 0.125
    return Task(lanes, lambda head: (colour + head[..., :3] / 4).clamp(0, 1))


class PairExamples:
    """About `count` crops, cut at random from pictures of the same name in two folders."""

    kinds = ("pairs",)

    def __init__(self, inputs: Path, targets: Path, count: int, side: int) -> None:
        paths = pictures_in(inputs)
        if not paths:
            raise ValueError(f"{str(inputs)!r} holds no pictures")
        crops = []
        for path in paths:
            given, wanted = read_picture(path), read_picture(targets / path.name)
            if given.shape != wanted.shape:
                raise ValueError(f"{str(path)!r} and its target differ in size")
            if min(given.shape[:2]) < side:
                raise ValueError(f"{str(path)!r} is smaller than a crop of {side}x{side}")
            pair, each = torch.stack([given, wanted]), -(-count // len(paths))
            corners = (torch.randint(size - side + 1, (each,)).tolist() for size in given.shape[:2])
            crops += [pair[:, y : y + side, x : x + side] for y, x in zip(*corners, strict=True)]
        self.crops = torch.stack(crops)

    def __len__(self) -> int:
        return len(self.crops)

    def batch(self, numbers: Tensor) -> Batch:
        colour, target = (self.crops[numbers] / 255).unbind(1)
        return Batch(task(colour), colour, target, torch.zeros_like(numbers))
