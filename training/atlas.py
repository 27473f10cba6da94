"""Two large sheets of square tiles that scenes are cut from: surface colours and outlines.

Tiles are [count, channel, side, side], made on PyTorch's default device.
"""

import math
import string
from collections.abc import Callable
from importlib.resources import files
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor

from .chance import angles, coin, colours, log_uniform, rotate, uniform

# The CC0 and public-domain photographs that come with scikit-image; models/README.md credits them.
PHOTOGRAPHS = (
    "astronaut.png", "brick.png", "camera.png", "chelsea.png", "coffee.png", "grass.png", "gravel.png",
    "rocket.jpg",
)  # fmt: skip


class Atlas(NamedTuple):
    surfaces: Tensor  # [1, 3, size, size]
    outlines: Tensor  # [1, 1, size, size]: coverage, with a ramp of about a texel


def make_atlas(tiles_across: int, side: int = 512) -> Atlas:
    def sheet(makers: list[Callable[[int, int], Tensor]]) -> Tensor:
        count = tiles_across**2
        tiles = torch.cat([make(math.ceil(count / len(makers)), side) for make in makers])
        tiles = (
            tiles[torch.randperm(len(tiles))[:count]].clamp(0, 1).unflatten(0, (tiles_across, tiles_across))
        )
        return tiles.permute(2, 0, 3, 1, 4).reshape(1, -1, tiles_across * side, tiles_across * side)

    surfaces = sheet([_stone, _stone, _litter, _litter, _masonry, _photographs, _photographs, _photographs])
    return Atlas(surfaces, sheet([_islands, _slabs, _slabs, _slabs, _wires, _foliage, _lattice, _text]))


def _coordinates(side: int) -> tuple[Tensor, Tensor]:
    steps = torch.arange(float(side))
    return steps.view(1, 1, 1, side), steps.view(1, 1, side, 1)


def _noise(count: int, side: int, low_slope: float, high_slope: float) -> Tensor:
    """Fractal noise of unit variance, whose amplitude falls as a power of the frequency."""
    each = (count, 1, 1, 1)
    u, v = rotate(torch.fft.rfftfreq(side)[None], torch.fft.fftfreq(side)[:, None], angles(*each))
    stretch = torch.where(coin(0.3, *each), log_uniform(1, 6, *each), 1)
    frequency = torch.hypot(u * stretch, v) + log_uniform(0.003, 0.03, *each)
    spectrum = (
        torch.randn(*frequency.shape, 2) * (frequency ** -uniform(low_slope, high_slope, *each))[..., None]
    )
    field: Tensor = torch.fft.irfft2(torch.view_as_complex(spectrum), s=(side, side))
    return (field - field.mean((2, 3), keepdim=True)) / field.std((2, 3), keepdim=True)


def _cell_values(column: Tensor, row: Tensor, values: int) -> Tensor:
    """Uniform random numbers that are constant over each cell of a grid: [count, values, side, side]."""
    index = (row.long() % 64 * 64 + column.long() % 64).flatten(2).expand(-1, values, -1)
    return torch.rand(len(row), values, 64 * 64).gather(2, index).unflatten(2, row.shape[2:])


def _stamps(side: int, spacing: Tensor, slimness: Tensor, density: Tensor | float) -> tuple[Tensor, Tensor]:
    """One ellipse, box or diamond in some of a grid's cells. Gives coverage, and a shade for each shape."""
    each = spacing.shape
    x, y = rotate(*_coordinates(side), angles(*each))
    x, y = x / spacing + torch.rand(each), y / spacing + torch.rand(each)
    present, size, turn, shade, across, along = _cell_values(x.floor(), y.floor(), 6).split(1, 1)
    x, y = x % 1 - 0.4 - 0.2 * across, y % 1 - 0.4 - 0.2 * along
    x, y = rotate(x * spacing, y * spacing, turn * math.pi * coin(0.7, *each))
    length = spacing * (0.2 + 0.2 * size)
    width = (length / slimness).clamp(min=0.4)
    u, v, form = x.abs() / length, y.abs() / width, torch.rand(each)
    box = torch.minimum(length - x.abs(), width - y.abs())
    depth = torch.where(form < 0.4, box, (1 - torch.where(form < 0.7, u + v, torch.hypot(u, v))) * width)
    return (depth * 0.7 + 0.5).clamp(0, 1) * (
        present < density
    ), 2 * shade - 1 + 0.6 * x / length + 0.3 * y / width


def _stone(count: int, side: int) -> Tensor:
    each = (count, 1, 1, 1)
    relief = _noise(count, side, 0.8, 2.0)
    relief = torch.where(coin(0.3, *each), 1.2 - 1.6 * relief.abs(), relief)
    patches = (_noise(count, side, 1.2, 2.2) * log_uniform(0.5, 12, *each)).sigmoid()
    base = colours(count)
    other = torch.lerp(base, colours(count), torch.rand(each))
    grain = torch.cat([_noise(count, side, 0.8, 1.8) for _ in range(3)], 1) * log_uniform(0.005, 0.08, *each)
    return torch.lerp(base, other, patches) * (relief * log_uniform(0.06, 0.5, *each) + grain).exp()


def _litter(count: int, side: int) -> Tensor:
    """Shapes of all sizes that hide one another: leaves, pebbles, panels."""
    each = (count, 1, 1, 1)
    base, picture = colours(count), _stone(count, side)
    finest, slimness = log_uniform(5, 30, *each), log_uniform(1, 8, *each)
    variety, contrast = torch.rand(each) ** 2, uniform(0.2, 0.8, *each)
    for layer in range(20):
        spacing = finest * log_uniform(1, 12 - layer / 2, *each)
        coverage, shade = _stamps(side, spacing, slimness * log_uniform(1, 2, *each), uniform(0.3, 1, *each))
        paint = torch.lerp(base, colours(count), variety) * (shade.clamp(-2, 2) * contrast).exp()
        picture = torch.lerp(picture, paint.clamp(max=1), coverage)
    return picture * (_noise(count, side, 0.8, 1.6) * log_uniform(0.02, 0.25, *each)).exp()


def _courses(count: int, side: int) -> tuple[Tensor, Tensor]:
    """Bricks, planks or panes: the coverage of the joints, and a random value for each piece."""
    each = (count, 1, 1, 1)
    x, y = _coordinates(side)
    height = log_uniform(7, 70, *each)
    width = height * log_uniform(0.7, 6, *each)
    row = (y / height).floor().expand(-1, -1, -1, side)
    x = x + row * width / 2 * coin(0.5, *each)
    distance = width / 2 - (x % width - width / 2).abs()
    distance = torch.minimum(distance, height / 2 - (y % height - height / 2).abs())
    joints = (log_uniform(0.4, 2.5, *each) - distance + 0.5).clamp(0, 1)
    return joints, _cell_values((x / width).floor(), row, 1)


def _masonry(count: int, side: int) -> Tensor:
    each = (count, 1, 1, 1)
    joints, value = _courses(count, side)
    pieces = _stone(count, side) * (1 + (value - 0.5) * torch.rand(each))
    mortar = torch.where(coin(0.6, *each), pieces * uniform(0.1, 0.7, *each), colours(count))
    return torch.lerp(pieces, mortar, joints)


def _photographs(count: int, side: int) -> Tensor:
    each = (count, 1, 1, 1)
    originals = []
    for name in PHOTOGRAPHS:
        with (files("skimage") / "data" / name).open("rb") as file:
            pixels = np.array(Image.open(file).convert("RGB"))
        margins = ((0, max(0, side - pixels.shape[0])), (0, max(0, side - pixels.shape[1])), (0, 0))
        originals.append(
            torch.tensor(np.pad(pixels, margins, "reflect")[:side, :side]).permute(2, 0, 1) / 255
        )
    tiles = torch.stack(originals)[torch.arange(count) % len(originals)]
    tiles = torch.where(coin(0.5, *each), tiles, tiles.flip(1))
    tint = torch.lerp(torch.ones(1), colours(count) * 1.6, torch.rand(each))
    return tiles ** log_uniform(0.7, 1.6, *each) * tint


def _islands(count: int, side: int) -> Tensor:
    field = _noise(count, side, 1.4, 3.2) - uniform(0.2, 1, count, 1, 1, 1)
    return field / field.diff(dim=3).std((2, 3), keepdim=True) * 0.4 + 0.5


def _scatter(side: int, layers: int, spacing: Tensor, slimness: Tensor, density: float) -> Tensor:
    stamps = [
        _stamps(side, spacing * log_uniform(0.6, 1.6, *spacing.shape), slimness, density)
        for _ in range(layers)
    ]
    return torch.stack([coverage for coverage, _ in stamps]).amax(0)


def _slabs(count: int, side: int) -> Tensor:
    return _scatter(side, 3, log_uniform(70, 500, count, 1, 1, 1), log_uniform(1, 5, count, 1, 1, 1), 0.6)


def _wires(count: int, side: int) -> Tensor:
    return _scatter(side, 5, log_uniform(60, 400, count, 1, 1, 1), log_uniform(20, 100, count, 1, 1, 1), 0.6)


def _foliage(count: int, side: int) -> Tensor:
    leaves = _scatter(side, 6, log_uniform(7, 45, count, 1, 1, 1), log_uniform(1.5, 9, count, 1, 1, 1), 0.8)
    return leaves * (_noise(count, side, 1.8, 2.6) * 8).sigmoid()


def _lattice(count: int, side: int) -> Tensor:
    return _courses(count, side)[0] * _slabs(count, side)


def _text(count: int, side: int) -> Tensor:
    """Lines of random letters in Pillow's own typeface, Aileron (CC0)."""
    random = np.random.default_rng(int(torch.randint(2**31, ())))
    letters = list(string.ascii_letters + string.digits + ".:/%-" + " " * 14)
    tiles = []
    for _ in range(count):
        page = Image.new("L", (side, side))
        size = int(13 * 5 ** random.random())
        font, weight = ImageFont.load_default(size), int(random.integers(1 + size // 20))
        for top in range(0, side, 2 * size):
            line = "".join(random.choice(letters, 2 * side // size))
            ImageDraw.Draw(page).text((0, top), line, 255, font, stroke_width=weight)
        tiles.append(torch.tensor(np.array(page))[None] / 255)
    return torch.stack(tiles)
