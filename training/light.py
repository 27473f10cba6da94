"""Examples for light: a view with direct and ambient light, its depth, and the same view path traced."""

from itertools import product
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from . import native, surroundings
from .chance import coin, log_uniform, uniform
from .frame import Batch
from .pictures import to_bytes
from .views import Views, choose_views, tints
from .world import World

PATHS_PER_SAMPLE = 4  # a pixel has five samples
MIXTURES = 4  # of its lights, for each view


class Layers(NamedTuple):
    """As in tracer/paths.hpp; each [picture, y, x, channel]."""

    albedo: Tensor
    albedo_upward: Tensor
    sunlit: Tensor
    lamplit: Tensor
    sky: Tensor
    indirect: Tensor  # from the sky, the sun and the lamps
    openness: Tensor
    normal: Tensor
    distance: Tensor


class Mixture(NamedTuple):
    """Display-coded pictures of one mixture of the lights."""

    plain: Tensor
    truth: Tensor


def trace(world: World, views: Views, frames: int, size: tuple[int, int], paths: int) -> Layers:
    count, seed = len(views.eye), int(torch.randint(2**30, ()))
    pixels = torch.empty(count * frames, size[1], size[0], 29)
    native.launch(
        "trace", world.device, world.addresses, views.rows(), count, frames, *size, paths, seed, pixels
    )
    return Layers(*pixels.nan_to_num(0, 0, 0).split([3, 3, 3, 3, 3, 9, 1, 3, 1], 3))


def _filtered(light: Tensor, layers: Layers, steps: tuple[int, ...]) -> Tensor:
    """Binomial filters of 3x3 taps, `steps` apart, that stop at folds and edges."""
    _, height, width, _ = light.shape
    guide = torch.cat([layers.normal, (layers.distance + 1e-3).log()], 3)
    for step in steps:
        lights, guides = (functional.pad(x, (0, 0, step, step, step, step)) for x in (light, guide))
        total, weights = 4 * light, torch.full_like(layers.distance, 4)
        for x, y in product(range(3), repeat=2):
            if (x, y) != (1, 1):
                window = (slice(None), slice(y * step, y * step + height), slice(x * step, x * step + width))
                facing = (guides[window][..., :3] * layers.normal).sum(3, keepdim=True).clamp(min=0) ** 16
                gap = (guides[window][..., 3:] - guide[..., 3:]) / (0.03 * step)
                weight = (2 if 1 in {x, y} else 1) * facing * (-gap.square()).exp()
                total.addcmul_(lights[window], weight)
                weights += weight
        light = total / weights
    return light


def denoised(layers: Layers, indoors: Tensor) -> Layers:
    """Contact shadows are taken out first and put back after, as openness has far less noise than light."""
    openness = _filtered(layers.openness, layers, (1,)) + 1e-3
    light = _filtered(_filtered(layers.indirect, layers, (1,)) / openness, layers, (2,))
    # Few paths find a window or a patch of sun.
    daylight = _filtered(light[..., :6], layers, (4, 6, 1))
    light[..., :6] = torch.where(indoors.view(-1, 1, 1, 1), daylight, light[..., :6])
    return layers._replace(indirect=light * openness)


def beyond_windows(world: World, views: Views, layers: Layers) -> Tensor:
    """Which pixels of indoor views show the outdoors."""
    _, height, width, _ = layers.distance.shape
    x, y = ((torch.arange(size) + 0.5) * (2 / size) - 1 for size in (width, height))
    frames = len(layers.distance) // len(views.eye)
    eye, right, up, ahead, room = (
        field.repeat_interleave(frames, 0)[:, None, None]
        for field in (views.eye, views.right, views.up, views.ahead, world.rooms[views.scene[:, 0]])
    )
    points = eye + layers.distance * (ahead + x[:, None] * right - y[:, None, None] * up)
    return (points[..., ::2].abs() > room).any(3, keepdim=True)


def mixture(layers: Layers, outside: Tensor, frames: int = 1) -> Mixture:
    """The ambient term has the truth's mean level and colour, as an artist would set it.

    What lies `outside` a room is lit for itself, so it needs no change.
    """
    views = len(layers.albedo) // frames

    def per_view(values: Tensor) -> Tensor:
        return values.repeat_interleave(frames, 0)[:, None, None]

    def mean(values: Tensor) -> Tensor:
        return per_view(values.reshape(views, -1, values.shape[-1]).mean(1))

    sky, sun, lamps = (
        per_view(tints(0.07, views) * log_uniform(1 / reach, reach, views, 1)) for reach in (1.5, 2, 2.5)
    )
    direct = layers.sunlit * sun + layers.lamplit * lamps + layers.sky * sky
    shares = torch.stack([sky, sun, lamps], 3)
    bounced = (layers.indirect.unflatten(3, (3, 3)) * shares).sum(3)
    solid = ((layers.distance > 0) & ~outside).float()
    tilt = per_view(uniform(-0.1, 0.6, views, 1).clamp(min=0) * tints(0.15, views))
    ambient = mean(bounced * solid) / (mean(solid * (1 + tilt * layers.normal[..., 1:2])) + 1e-6)
    # A light that casts no shadows shades both pictures alike.
    toward = functional.normalize(torch.randn(views, 3) + torch.tensor([0, 1.0, 0]), dim=1)
    toward = per_view(toward * uniform(0.3, 1.5, views, 1) * coin(0.2, views, 1))
    shading = 1 + (toward * layers.normal).sum(3, keepdim=True).clamp(min=0)
    truth = direct + shading * layers.albedo * bounced
    flat = shading * ambient * (layers.albedo + tilt * layers.albedo_upward)
    plain = torch.where(outside, truth, direct + flat)

    brightness = plain.mean(3, keepdim=True)
    level = mean((brightness + 0.2 * mean(brightness) + 1e-6).log()).exp()
    exposure = per_view(log_uniform(0.08, 0.4, views, 1)) / level
    filmic = per_view(uniform(-0.3, 1.8, views, 1).clamp(0, 1))

    def shown(light: Tensor) -> Tensor:
        x = (light * exposure).clamp(min=0)
        aces = x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)
        y = torch.lerp(1.3 * x / (1 + x), aces, filmic).clamp(max=1)
        return torch.where(y < 0.0031308, 12.92 * y, 1.055 * y ** (1 / 2.4) - 0.055)

    return Mixture(shown(plain), shown(truth))


def whole_views(world: World, count: int, size: tuple[int, int]) -> tuple[Views, Tensor]:
    """With vertical fields of view from 38 to 80 degrees, and the tangents of their halves."""
    slopes = log_uniform(0.34, 0.84, count, 1)
    return choose_views(world, count).zoomed(slopes, size[0] / size[1]), slopes[:, 0]


class LightExamples:
    kinds = ("outdoor", "indoor", "half_lit", "traced")

    def __init__(self, world: World, count: int, size: tuple[int, int]) -> None:
        views_at_once = min(48, -(-count // MIXTURES))
        parts = [self._draw(world, views_at_once, size) for _ in range(0, count, views_at_once * MIXTURES)]
        fields = (torch.cat(field) for field in zip(*parts, strict=True))
        self.pictures, self.distances, self.slopes, self.indoors = fields

    @staticmethod
    def _draw(world: World, count: int, size: tuple[int, int]) -> tuple[Tensor, ...]:
        views, slopes = whole_views(world, count, size)
        indoors = world.indoors[views.scene[:, 0]]
        layers = denoised(trace(world, views, 1, size, PATHS_PER_SAMPLE), indoors)
        outside = beyond_windows(world, views, layers)
        mixtures = [to_bytes(torch.stack(mixture(layers, outside), 1)) for _ in range(MIXTURES)]
        return torch.stack(mixtures, 1), layers.distance[..., 0].clone(), slopes, indoors

    def __len__(self) -> int:
        return len(self.pictures) * MIXTURES

    def batch(self, numbers: Tensor) -> Batch:
        view, each = numbers // MIXTURES, (len(numbers), 1, 1, 1)
        pictures, distance = self.pictures[view, numbers % MIXTURES], self.distances[view]
        flipped = coin(0.5, len(numbers), 1, 1)
        pictures = torch.where(flipped[..., None, None], pictures.flip(3), pictures)
        distance = torch.where(flipped, distance.flip(2), distance)
        plain, truth = (pictures / 255).unbind(1)

        # A game may have some or all of this light already, and must not get it twice.
        draw = torch.rand(each)
        traced, half_lit = draw < 0.2, draw > 0.97
        colour = torch.lerp(plain, truth, torch.where(half_lit, torch.rand(each), traced.float()))
        colour = to_bytes(colour) / 255
        kinds = torch.where(
            traced.flatten(), 3, torch.where(half_lit.flatten(), 2, self.indoors[view].long())
        )
        task = surroundings.task(colour, distance, self.slopes[view])
        return Batch(task, colour, truth, kinds)
