"""The scenes' textures: procedural ones, and tiles cut from a pack's pictures.

Tiles are [count, 3, side, side], display-coded, on PyTorch's default device.
"""

import math
import string
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from PIL import Image, ImageDraw, ImageFont
from torch import Tensor
from torch.nn import functional

from .chance import angles, coin, colours, log_uniform, rotate, uniform
from .pictures import pictures_in, read_picture, to_bytes

SIDE = 128  # as in tracer/world.hpp


class Textures(NamedTuple):
    texels: Tensor  # [texture, texel of any mip map, 4], bytes
    means: Tensor  # [texture, 3], linear
    surfaces: Tensor  # numbers of the textures for walls and floors; the more suitable ones are repeated
    pictures: Tensor  # for signs, paintings and packaging
    clouds: Tensor


def make_textures(count: int, pack: Path | None) -> Textures:
    """`count` of each procedural kind. A pack's strips of tiles are surfaces; other pictures are cut up."""
    strips, pieces = [torch.empty(0, 3, SIDE, SIDE)], [_text(count)]
    for path in pictures_in(pack, "**/*") if pack else []:
        picture = read_picture(path).movedim(2, 0) / 255
        if min(picture.shape[1:]) < SIDE:
            raise ValueError(f"{str(path)!r} is smaller than a texture of {SIDE}x{SIDE}")
        tiles = picture.unfold(1, SIDE, SIDE).unfold(2, SIDE, SIDE).flatten(1, 2).transpose(0, 1)
        (strips if picture.shape[1] == SIDE else pieces).append(tiles)
    kinds = [
        torch.cat([_stone(count, SIDE), _masonry(2 * count, SIDE), _stripes(count // 2 + 1, SIDE)]),
        torch.cat(strips),
        _litter(count, SIDE),
        torch.cat(pieces),
        (_noise(count // 4 + 1, SIDE, 1.5, 2.2) * 2).sigmoid().expand(-1, 3, -1, -1),
    ]
    levels = [torch.cat(kinds).clamp(0, 1) ** 2.2]
    while levels[-1].shape[-1] > 1:
        levels.append(functional.avg_pool2d(levels[-1], 2))
    texels = to_bytes(torch.cat([level.flatten(2) for level in levels], 2).sqrt()).transpose(1, 2)
    drawn, photographed, litter, cut, clouds = torch.arange(len(texels)).split([len(kind) for kind in kinds])
    return Textures(
        functional.pad(texels, (0, 1)).contiguous(),
        levels[-1].flatten(1),
        torch.cat([drawn, litter[::2], cut[::8], *[photographed] * 3]),
        torch.cat([cut, litter, *[cut[:count]] * 4]),
        clouds,
    )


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
    height = side / (2 * torch.randint(1, 9, each))  # whole numbers of pieces, so that the tile repeats
    width = side / (side / (height * log_uniform(0.7, 6, *each))).ceil()
    row = (y / height).floor().expand(-1, -1, -1, side)
    x = x + row * width / 2 * coin(0.5, *each)
    distance = width / 2 - (x % width - width / 2).abs()
    distance = torch.minimum(distance, height / 2 - (y % height - height / 2).abs())
    joints = (log_uniform(0.4, 1.8, *each) - distance + 0.5).clamp(0, 1)
    return joints, _cell_values((x / width).floor(), row, 1)


def _masonry(count: int, side: int) -> Tensor:
    each = (count, 1, 1, 1)
    joints, value = _courses(count, side)
    pieces = _stone(count, side) * (1 + (value - 0.5) * torch.rand(each))
    mortar = torch.where(coin(0.6, *each), pieces * uniform(0.1, 0.7, *each), colours(count))
    return torch.lerp(pieces, mortar, joints)


def _stripes(count: int, side: int) -> Tensor:
    """Awnings, checked cloth and chequered floors."""
    each = (count, 1, 1, 1)
    x, y = _coordinates(side)
    width = 2 ** torch.randint(2, 6, each)
    across, down = x // width % 2, y // width % 2 * coin(0.5, *each)
    pattern = torch.where(coin(0.5, *each), (across + down) % 2, (across + down) / 2)
    return torch.lerp(colours(count), torch.where(coin(0.5, *each), 0.9, colours(count)), pattern)


def _text(count: int) -> Tensor:
    """Lines of random letters in Pillow's own typeface, Aileron (CC0)."""
    random = np.random.default_rng(int(torch.randint(2**31, ())))
    letters = list(string.ascii_letters + string.digits + ".:/%-" + " " * 14)
    pages = []
    for _ in range(count):
        page = Image.new("L", (SIDE, SIDE))
        size = int(12 * 4 ** random.random())
        font, weight = ImageFont.load_default(size), int(random.integers(1 + size // 20))
        for top in range(0, SIDE, 3 * size // 2):
            line = "".join(random.choice(letters, 2 * SIDE // size))
            ImageDraw.Draw(page).text((0, top), line, 255, font, stroke_width=weight)
        pages.append(torch.tensor(np.array(page))[None] / 255)
    ink = colours(count)
    paper = torch.where(ink.mean(1, keepdim=True) < 0.5, 0.6 + 0.4 * colours(count), 0.4 * colours(count))
    return torch.lerp(paper, ink, torch.stack(pages))
