"""Random views of a world, and their pictures. A view is a camera, its motion, materials and light."""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from . import native
from .chance import coin, log_uniform, uniform
from .layout import ROLES
from .world import LAMPS, World


class Views(NamedTuple):
    """The fields of View in tracer/view.hpp, each [view, values]."""

    scene: Tensor
    eye: Tensor
    right: Tensor
    up: Tensor
    ahead: Tensor
    velocity: Tensor
    spin: Tensor
    pace: Tensor
    sun: Tensor
    sunlight: Tensor
    horizon: Tensor
    zenith: Tensor
    clouds: Tensor
    lamps: Tensor
    ambient: Tensor
    fog: Tensor
    anisotropy: Tensor
    mip_scale: Tensor
    exposure: Tensor
    filmic: Tensor
    blend_power: Tensor
    materials: Tensor

    def pick(self, which: Tensor | slice) -> "Views":
        return Views(*(field[which] for field in self))

    def zoomed(self, slopes: Tensor, aspect: float) -> "Views":
        """`slopes` [view, 1] are the tangents of half the vertical field of view."""
        return self._replace(right=_unit(self.right) * slopes * aspect, up=_unit(self.up) * slopes)

    def rows(self) -> Tensor:
        rows = torch.cat([field.float() for field in self], 1)
        assert rows.shape[1] == native.library(rows.device.type).view_floats()
        return rows


class Frames(NamedTuple):
    """Each [view, frame, channel, y, x]."""

    colour: Tensor
    motion: Tensor
    distance: Tensor


def draw(
    world: World, views: Views, frames: int, size: tuple[int, int], samples: int, jitter: Tensor | None = None
) -> Frames:
    """As a rasteriser would. `size` is width and height; `jitter` is [view, frame, 2], in pixels."""
    count = len(views.eye)
    offsets = torch.zeros(count, frames, 2) if jitter is None else jitter.contiguous()
    pixels = torch.empty(count, frames, size[1], size[0], 6)
    arguments = (world.addresses, views.rows(), count, frames, *size, samples, offsets, pixels)
    native.launch("draw", world.device, *arguments)
    return Frames(*pixels.nan_to_num().movedim(4, 2).split([3, 2, 1], 2))


def choose_views(world: World, count: int) -> Views:
    """Exposed, at rest, 53 degrees high and square. None has its nose against a wall or is pitch dark."""
    views = _any_views(world, 2 * count + 4)
    probe = draw(world, views.zoomed(torch.full_like(views.fog, 0.45), 1.6), 1, (24, 16), 1)
    distance, light = probe.distance.flatten(1), probe.colour.mean(2).flatten(1)
    blocked = (distance < 1).float().mean(1) + 0.5 * (distance < 2).float().mean(1)
    level = (light + 0.2 * light.mean(1, keepdim=True) + 1e-6).log().mean(1, keepdim=True).exp()
    views = views._replace(exposure=log_uniform(0.07, 0.36, *level.shape) / level)
    return views.pick((blocked + uniform(0, 0.25, *blocked.shape)).argsort()[:count][torch.randperm(count)])


def set_moving(views: Views, pixel_slope: Tensor) -> Views:
    """By up to a few pixels in a frame. `pixel_slope` [view, 1] is a pixel's side, one metre ahead."""
    count = len(views.eye)
    speed = log_uniform(0.1, 2.5, count, 1) * pixel_slope * coin(0.88, count, 1)
    velocity = torch.randn(count, 3) * torch.tensor([1, 0.15, 1]) * speed * uniform(0, 4, count, 1)
    spin = torch.randn(count, 3) * torch.tensor([0.25, 1, 0.25]) * speed * uniform(0, 1, count, 1)
    pace = (pixel_slope * 300).clamp(max=1) * torch.rand(count, 1) * coin(0.7, count, 1)
    return views._replace(velocity=velocity.clamp(-0.02, 0.02), spin=spin, pace=pace)


def tints(strength: float, *shape: int) -> Tensor:
    """Colours of light near white, which vary mostly from warm to cold."""
    warmth = torch.randn(*shape, 1) * torch.tensor([1.0, 0, -1.2])
    return (strength * (warmth + 0.3 * torch.randn(*shape, 3))).exp()


def _unit(vectors: Tensor) -> Tensor:
    return functional.normalize(vectors, dim=-1)


def _among(numbers: Tensor, *shape: int) -> Tensor:
    return numbers[torch.randint(len(numbers), shape)]


def _any_views(world: World, count: int) -> Views:
    each = (count, 1)
    scene = torch.randint(len(world.cameras), (count,))
    eye, target = world.cameras[scene, torch.randint(world.cameras.shape[1], (count,))].unbind(1)
    eye = eye + torch.randn(count, 3) * 0.12
    ahead = _unit(_unit(target - eye) + torch.randn(count, 3) * torch.tensor([0.15, 0.06, 0.15]))
    upward = torch.tensor([0, 1.0, 0]) + torch.randn(count, 3) * 0.1 * coin(0.1, *each)
    right = _unit(torch.linalg.cross(ahead, upward))

    indoors = world.indoors[scene, None]
    night = coin(0.1, *each)
    sun = _unit(torch.randn(count, 3) * torch.tensor([1.0, 0, 1]))
    sun[:, 1] = log_uniform(0.2, 2.2, count)
    sunlight = tints(0.1, count) * torch.tensor([1.08, 1, 0.86]) * log_uniform(0.6, 5, *each)
    daylight = torch.where(night, log_uniform(0.02, 0.15, *each), 1)
    horizon = tints(0.1, count) * torch.tensor([0.62, 0.7, 0.82]) * daylight
    zenith = horizon * torch.tensor([0.35, 0.55, 0.95]) ** uniform(0, 1.2, *each)
    power = torch.where(indoors, log_uniform(0.08, 2.5, *each) * coin(0.85, *each), 6.0 * night)
    lit = torch.cat([torch.ones(each), coin(0.5, count, LAMPS - 1)], 1)[..., None]
    lamplight = (tints(0.12, count) * torch.tensor([1.15, 1, 0.75]) * power)[:, None] * lit
    ambient = torch.where(indoors, (0.06 * daylight + 0.06 * power) * tints(0.1, count), 0.6 * horizon)
    ambient = ambient * log_uniform(0.4, 1.5, *each)
    return Views(
        scene=scene[:, None],
        eye=eye,
        right=right / 2,
        up=torch.linalg.cross(right, ahead) / 2,
        ahead=ahead,
        velocity=torch.zeros(count, 3),
        spin=torch.zeros(count, 3),
        pace=torch.zeros(each),
        sun=_unit(sun),
        sunlight=sunlight * coin(0.85, *each) * daylight,
        horizon=horizon,
        zenith=zenith,
        clouds=torch.cat([_among(world.textures.clouds, *each), uniform(-0.8, 1.6, *each)], 1),
        lamps=torch.cat([world.lamps[scene], lamplight], 2).flatten(1),
        ambient=torch.cat([ambient, ambient * uniform(0.3, 1, *each) * tints(0.08, count)], 1),
        fog=log_uniform(0.001, 0.02, *each) * coin(0.5, *each) * ~indoors,
        anisotropy=_among(torch.tensor([1.0, 1, 2, 4, 8, 8]), *each),
        mip_scale=torch.where(coin(0.75, *each), 1, uniform(0.5, 1, *each)),
        exposure=torch.zeros(each),
        filmic=uniform(-0.3, 1.8, *each).clamp(0, 1),
        blend_power=torch.where(coin(0.6, *each), 1, 2.2),
        materials=_materials(world, count).flatten(1),
    )


class _Look(NamedTuple):
    darkest: float
    lightest: float
    colourfulness: float
    textured: float  # the chance of having a texture
    hue: tuple[float, float, float] = (1, 1, 1)


_LOOKS = {
    "ground": _Look(0.08, 0.55, 0.25, 0.97),
    "wall": _Look(0.15, 0.8, 0.25, 0.85, (1.08, 1, 0.9)),
    "ceiling": _Look(0.4, 0.9, 0.08, 0.4),
    "roof": _Look(0.06, 0.35, 0.5, 0.8),
    "trim": _Look(0.45, 0.95, 0.08, 0.1),
    "wood": _Look(0.07, 0.5, 0.15, 0.7, (1.55, 0.95, 0.5)),
    "cloth": _Look(0.06, 0.7, 0.5, 0.5),
    "paint": _Look(0.08, 0.6, 0.9, 0.25),
    "metal": _Look(0.02, 0.5, 0.15, 0.2),
    "glass": _Look(0.01, 0.07, 0.15, 0, (0.8, 1, 1.2)),
    "stone": _Look(0.15, 0.7, 0.12, 0.9),
    "picture": _Look(0.15, 0.55, 0.2, 1),
    "own": _Look(0.7, 1.2, 0.12, 0.15),
    "glow": _Look(0.7, 0.9, 0.15, 0),
}


def _materials(world: World, count: int) -> Tensor:
    """[view, material, the fields of Material in tracer/view.hpp]."""
    textures, parts = world.textures, []
    has_textures = coin(0.88, count, 1, 1)
    for role, materials in ROLES.items():
        look, each = _LOOKS[role], (count, materials, 1)
        texture = _among(textures.pictures if role == "picture" else textures.surfaces, *each)
        mean = textures.means[texture[..., 0]] + 0.01
        contrast = uniform(0.3, 1.6, *each).clamp(max=1) * coin(look.textured, *each) * has_textures
        own_hue = (contrast > 0) & coin(0.15 if role in {"wood", "own", "trim"} else 0.65, *each)
        hue = torch.where(coin(look.colourfulness, *each), torch.randn(count, materials, 3).exp(), 1)
        hue = (hue * tints(0.6, count, materials)) ** (look.colourfulness * uniform(0, 1.4, *each))
        hue = torch.where(own_hue, mean, hue * torch.tensor(look.hue))
        colour = hue / hue.mean(2, keepdim=True) * log_uniform(look.darkest, look.lightest, *each)
        gloss = log_uniform(0.03, 0.6, *each) * coin(0.25, *each)
        glow = log_uniform(0.2, 4, *each) * (role == "glow")
        density = log_uniform(35, 220, *each)
        parts.append(
            torch.cat([colour * (1 - contrast), colour * contrast / mean, texture, density, gloss, glow], 2)
        )
    return torch.cat(parts, 1)
