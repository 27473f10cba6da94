"""Moving scenes with exact motion: layers cut from the atlas, drawn at 3x3 samples a pixel.

Every layer moves along a closed path, so a clip's first frame follows its last and history can run for ever.
"""

import math
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from .atlas import Atlas
from .chance import angles, coin, colours, log_uniform, rotate, uniform

SAMPLES = 3  # along each side of a pixel
LAYERS = 6


class Scenes(NamedTuple):
    samples: Tensor  # [clip, frame, 3, 3 * side, 3 * side]
    motion: Tensor  # [clip, frame, side, side, 2], of the layer at each pixel's centre
    nearest_motion: (
        Tensor  # the same from the nearest of a pixel's diagonal neighbours, as depth would choose
    )


class _Path(NamedTuple):
    """Where a layer stands in each frame. Each field is [clip, frame, 1, 1]."""

    x: Tensor
    y: Tensor
    angle: Tensor
    zoom: Tensor

    def to_layer(self, x: Tensor, y: Tensor) -> tuple[Tensor, Tensor]:
        return rotate((x - self.x) * self.zoom.exp(), (y - self.y) * self.zoom.exp(), self.angle)

    def motion(self, x: Tensor, y: Tensor) -> Tensor:
        before = _Path(*(field.roll(1, 1) for field in self))
        u, v = rotate(*self.to_layer(x, y), -before.angle)
        return torch.stack([u / before.zoom.exp() + before.x - x, v / before.zoom.exp() + before.y - y], -1)


def _random_path(count: int, frames: int, moving: float) -> _Path:
    each = (count, 1, 1, 1)
    time = torch.arange(frames).view(1, frames, 1, 1) * (2 * math.pi / frames)
    reach = log_uniform(0.4, 16, *each) * coin(moving, *each)
    waves = [(time + uniform(0, 2 * math.pi, *each)).sin() * torch.rand(each) * reach for _ in range(4)]
    return _Path(waves[0], waves[1], waves[2] * 0.004, waves[3] * 0.004)


def _sample(sheet: Tensor, x: Tensor, y: Tensor, scale: Tensor) -> Tensor:
    """A random, tilted part of a sheet, at about `scale` texels a sample: [clip, frame, channel, y, x]."""
    each, size = scale.shape, sheet.shape[-1]
    tilt = uniform(-0.5, 0.5, 2, *each) * coin(0.5, *each) / (x.shape[-1] / SAMPLES)
    depth = (1 + tilt[0] * x + tilt[1] * y).clamp(min=0.3)
    x, y = rotate(x / depth, y / depth, angles(*each))
    scale = scale * (2 * SAMPLES / size)
    squeeze = torch.where(coin(0.4, *each), log_uniform(0.3, 1, *each), 1)
    grid = torch.stack([x * scale * squeeze + uniform(-1, 1, *each), y * scale + uniform(-1, 1, *each)], -1)
    values = functional.grid_sample(
        sheet, grid.flatten(0, 2)[None], padding_mode="reflection", align_corners=False
    )
    return values[0].unflatten(1, x.shape[:3]).permute(1, 2, 0, 3, 4)


def _surface(atlas: Atlas, x: Tensor, y: Tensor) -> Tensor:
    count = len(x)
    each = (count, 1, 1, 1, 1)
    texture = _sample(atlas.surfaces, x, y, log_uniform(0.25, 1.7, count, 1, 1, 1))
    plain = torch.where(coin(0.7, *each), torch.rand(each) ** 3, coin(0.6, *each).float())
    along, _ = rotate(x, y, uniform(0, 2 * math.pi, count, 1, 1, 1))
    wave = (along[:, :, None] * log_uniform(0.004, 0.08, *each) + uniform(0, 2 * math.pi, *each)).sin()
    light = uniform(0, 0.4, *each) * (1 + 0.4 * torch.randn(count, 1, 3, 1, 1))
    return torch.lerp(texture, colours(count)[:, None], plain) * (1 + wave * light)


def draw_scenes(atlas: Atlas, count: int, frames: int, side: int) -> Scenes:
    each = (count, 1, 1, 1, 1)
    steps = (torch.arange(side * SAMPLES) + 0.5) / SAMPLES - side / 2
    x, y = steps.view(1, 1, 1, -1), steps.view(1, 1, -1, 1)
    centres = slice(SAMPLES // 2, None, SAMPLES)

    camera = _random_path(count, frames, 0.88)
    picture = _surface(atlas, *camera.to_layer(x, y))
    # Skies often come without motion vectors.
    motion = camera.motion(x[..., centres], y[:, :, centres]) * coin(0.93, *each)
    nearness = torch.zeros(count, frames, side, side)
    crowding = uniform(-0.15, 1.1, *each)
    for layer in range(1, LAYERS):
        own, parallax = _random_path(count, frames, 0.4), uniform(1, 1.4, count, 1, 1, 1)
        path = _Path(*(shared * parallax + private for shared, private in zip(camera, own, strict=True)))
        u, v = path.to_layer(x, y)
        outline = _sample(atlas.outlines, u, v, log_uniform(0.4, 1.5, count, 1, 1, 1))
        coverage = torch.where(coin(0.5, *each), (outline > 0.5).float(), outline) * (
            torch.rand(each) < crowding
        )
        # Shadows, glass and particles show what is behind them, and have no vectors of their own.
        solid = coin(0.82, *each)
        paint = _surface(atlas, u, v) * log_uniform(0.5, 1.5, *each) * (solid | coin(0.4, *each))
        picture = torch.lerp(picture, paint, coverage * torch.where(solid, 1, uniform(0.15, 0.7, *each)))
        seen = ((coverage[..., centres, centres] > 0.5) & solid)[:, :, 0]
        motion = torch.where(seen[..., None], path.motion(x[..., centres], y[:, :, centres]), motion)
        nearness = torch.where(seen, layer, nearness)

    exposure = torch.where(coin(0.3, *each), log_uniform(0.15, 1, *each), uniform(0.85, 1.25, *each))
    flicker = 1 + torch.randn(count, frames, 1, 1, 1) * 0.04 * coin(0.15, *each)
    grain = torch.randn_like(picture[:, :, :1]) * (log_uniform(0.003, 0.04, *each) * coin(0.2, *each))
    picture = (picture * flicker + grain) * exposure
    return Scenes(picture.clamp(0, 1), motion, _nearest_motion(motion, nearness))


def _nearest_motion(motion: Tensor, nearness: Tensor) -> Tensor:
    chosen, best = motion, nearness
    for shift in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        candidate = nearness.roll(shift, (2, 3))
        chosen = torch.where((candidate > best)[..., None], motion.roll(shift, (2, 3)), chosen)
        best = torch.maximum(best, candidate)
    return chosen
