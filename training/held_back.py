"""Moving scenes from a seed that no training uses."""

import math

import torch
from torch import Tensor

from . import light
from .engine import Clip
from .pictures import to_bytes
from .views import draw, set_moving
from .world import World

SEED = 987_654_321


def held_back_world(scenes: int) -> World:
    torch.manual_seed(SEED)
    return World(scenes, SEED)


def as_frames(planes: Tensor) -> Tensor:
    """From [..., 3, y, x] to [..., y, x, 3], in 8-bit steps."""
    return to_bytes(planes).movedim(-3, -1) / 255


def plainly_lit_clips(world: World, count: int, frames: int, size: tuple[int, int]) -> list[Clip]:
    views, slopes = light.whole_views(world, count, size)
    views = set_moving(views, 2 * slopes[:, None] / size[1])
    layers = light.trace(world, views, frames, size, 1)
    # The traced light has noise, which would pass for flicker, and only its mean is needed.
    colour = light.mixture(layers, torch.zeros_like(layers.distance, dtype=torch.bool), frames).plain
    motion = draw(world, views, frames, size, 1).motion.movedim(2, 4)
    fields = (to_bytes(colour) / 255).split(frames), motion, layers.distance.split(frames), slopes.tolist()
    return [
        Clip(plain, moves, distance, math.degrees(2 * math.atan(slope)))
        for plain, moves, distance, slope in zip(*fields, strict=True)
    ]
