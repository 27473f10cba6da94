"""Triangle meshes: simple solids, plants, rocks, and those of a pack. y is up, and lengths are metres."""

import math
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

Array = Any  # NumPy's


class Mesh(NamedTuple):
    corners: Array  # [triangle, corner, 3]
    normals: Array  # likewise
    colours: Array  # [triangle, 3], linear


def make_shapes(seed: int, variants: int, pack: Path | None) -> dict[str, list[Mesh]]:
    """Meshes by kind. The box is missing, as the tracer needs no triangles for it."""
    random = np.random.default_rng(seed)
    arc = np.linspace(0, math.pi, 19)
    shapes = {
        "cylinder": [_lathe([0, 1, 1, 1, 1, 0], [0, 0, 0, 1, 1, 1], 16)],
        "rod": [_lathe([1, 1], [0, 1], 5)],
        "ball": [_lathe(np.sin(arc), -np.cos(arc), 32)],
        "cone": [_lathe([1, 0.02], [0, 1], 10)],
        "barrel": [_lathe([0, 0.8, 0.8, 0.95, 1, 0.95, 0.8, 0.8, 0], [0, 0, 0, 1, 2, 3, 4, 4, 4], 14)],
        "cushion": [_cushion()],
        "gable": [_gable()],
        "arch": [_arch()],
    }
    makers = {"tree": _tree, "bush": _bush, "grass": _grass, "fern": _fern, "rock": _rock, "vase": _vase}
    shapes |= {kind: [make(random) for _ in range(variants)] for kind, make in makers.items()}
    shapes["prop"] = [mesh for path in sorted(pack.glob("*.npz")) for mesh in _read(path)] if pack else []
    shapes["prop"] = shapes["prop"] or shapes["vase"]
    return shapes


def _read(path: Path) -> list[Mesh]:
    meshes = []
    try:
        with np.load(path) as arrays:
            for name in sorted({key.rpartition("/")[0] for key in arrays}):
                faces = arrays[f"{name}/faces"].astype(int)
                corners, normals = (
                    arrays[f"{name}/{part}"][faces][..., [0, 2, 1]] * [1.0, 1, -1]
                    for part in ("positions", "normals")
                )
                meshes.append(Mesh(corners, normals, (arrays[f"{name}/colours"] / 255) ** 2.2))
    except (BadZipFile, IndexError, KeyError, ValueError) as error:
        raise ValueError(f"{str(path)!r} cannot be read as meshes: {error}") from error
    return meshes


def _unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-12)


def _faceted(corners: Array, colour: Array = 1.0) -> Mesh:
    normals = _unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))
    return Mesh(corners, normals[:, None].repeat(3, 1), np.ones((len(corners), 3)) * colour)


def _joined(meshes: list[Mesh]) -> Mesh:
    return Mesh(*(np.concatenate(field) for field in zip(*meshes, strict=True)))


def _triangles(grid: Array) -> Array:
    """Two for each cell of a grid [row, column, 3]."""
    first = np.stack([grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:]], 2)
    second = np.stack([grid[:-1, :-1], grid[1:, 1:], grid[:-1, 1:]], 2)
    return np.concatenate([first, second]).reshape(-1, 3, 3)


def _rings(radii: Array, heights: Array, sides: int) -> Array:
    angle = np.linspace(0, 2 * math.pi, sides + 1)
    radius, height = np.array(radii, float)[:, None], np.array(heights, float)[:, None]
    return np.stack([radius * np.cos(angle), height + 0 * angle, radius * np.sin(angle)], -1)


def _lathe(radii: Array, heights: Array, sides: int) -> Mesh:
    """A repeated point of the outline makes a sharp edge."""
    corners = _triangles(_rings(radii, heights, sides))
    normals = _triangles(_rings(np.gradient(heights), -np.gradient(radii), sides))
    return Mesh(corners, _unit(normals), np.ones((len(corners), 3)))


def _cushion() -> Mesh:
    arc = np.linspace(0, math.pi, 13)
    ball = _triangles(_rings(np.sin(arc), -np.cos(arc), 24))
    corners = ball / np.linalg.norm(ball, 7, axis=-1, keepdims=True)
    return Mesh(corners, _unit(np.sign(corners) * corners**6), np.ones((len(corners), 3)))


def _gable() -> Mesh:
    """A roof whose ridge runs along x."""
    ends = np.array([[[x, 0, -1], [x, 1, 0], [x, 0, 1], [x, 0, -1]] for x in (-1.0, 1.0)])
    return _faceted(np.concatenate([_triangles(ends), ends[:, :3]]))


def _arch() -> Mesh:
    """The masonry above a round opening that spans x."""
    arc = np.linspace(0, math.pi, 11)
    x, curve, top = np.cos(arc), 0.9 * np.sin(arc), np.ones_like(arc)
    outline = [(top, -top), (curve, -top), (curve, top), (top, top)]
    return _faceted(_triangles(np.stack([np.stack([x, y, z], -1) for y, z in outline])))


def _vase(random: Array) -> Mesh:
    radii = np.exp(np.cumsum(random.normal(0, 0.35, 8)))
    return _lathe([0, *radii / radii.max() * random.uniform(0.1, 0.3)], [0, *np.linspace(0, 0.5, 8)], 12)


def _rock(random: Array) -> Mesh:
    arc = np.linspace(0, math.pi, 6)
    grid = _rings(np.sin(arc), -np.cos(arc), 8)
    for _ in range(5):
        grid = grid + 0.1 * random.normal(size=3) * np.sin(grid @ random.normal(0, 3, 3))[..., None]
    return _faceted(_triangles(grid))


def _green(random: Array) -> Array:
    usual = [0.13, 0.28, 0.04] if random.random() < 0.8 else [0.45, 0.15, 0.04]
    return np.exp(random.normal(0, 0.35, 3)) * usual


def _leaves(random: Array, centres: Array, radius: float, size: float, count: int) -> Mesh:
    outward = _unit(random.normal(size=(count, 3)))
    places = centres[random.integers(len(centres), size=count)]
    places = places + outward * radius * random.uniform(0.5, 1, (count, 1))
    shades = np.exp(random.normal(0, random.uniform(0.03, 0.3), (count, 1)))
    mesh = _faceted(places[:, None] + random.normal(0, size, (count, 3, 3)), _green(random) * shades)
    # Games often bend the leaves' normals outward, which shades a crown as one body.
    return mesh._replace(normals=outward[:, None].repeat(3, 1)) if random.random() < 0.5 else mesh


def _tree(random: Array) -> Mesh:
    bark = np.exp(random.normal(0, 0.25) + random.normal(0, 0.15, 3)) * [0.2, 0.11, 0.06]
    limbs, tips = [], []

    def grow(start: Array, step: Array, radius: float, depth: int) -> None:
        side = _unit(np.cross(step, [1, 0.1, 0.3]))
        axes = np.stack([side, step, np.cross(side, _unit(step))])
        limbs.append(_faceted(_triangles(start + _rings([radius, 0.65 * radius], [0, 1], 6) @ axes), bark))
        if depth <= 1:
            tips.append(start + step)
        for _ in range(random.integers(2, 4) if depth else 0):
            bent = 0.65 * step + random.normal(0, 0.3, 3) * np.linalg.norm(step)
            grow(start + step, bent, 0.6 * radius, depth - 1)

    grow(np.zeros(3), np.array([0, 2.4, 0]), random.uniform(0.1, 0.3), 3)
    if random.random() < 0.85:
        size = random.uniform(0.06, 0.2)
        limbs.append(_leaves(random, np.array(tips), random.uniform(0.4, 0.8), size, int(500 / size)))
    return _joined(limbs)


def _bush(random: Array) -> Mesh:
    size = random.uniform(0.03, 0.09)
    return _leaves(random, random.normal(0, 0.18, (5, 3)), 0.35, size, int(50 / size))


def _stalks(random: Array, count: int, lean: float) -> tuple[Array, Array]:
    """Bent lines [stalk, point, 3] from the origin, and the level direction across each."""
    angle, along = random.uniform(0, 2 * math.pi, (count, 1)), np.linspace(0, 1, 13)
    length, bend = random.uniform(0.5, 1, (count, 1)), random.uniform(0.2, 1, (count, 1)) * lean
    out, height = length * bend * along**1.5, length * (along - 0.5 * bend * along**2)
    lines = np.stack([out * np.cos(angle), height, out * np.sin(angle)], -1)
    return lines, np.stack([-np.sin(angle), 0 * angle, np.cos(angle)], -1)


def _grass(random: Array) -> Mesh:
    lines, across = _stalks(random, random.integers(6, 30), random.uniform(0.3, 0.9))
    width = across * random.uniform(0.008, 0.035) * np.array([1, 1, 0.7, 0.05])[:, None]
    lines = lines[:, ::4] + random.normal(0, 0.06, (len(lines), 1, 3)) * [1, 0, 1]
    blades = np.stack([lines - width, lines + width], 1)
    return _faceted(np.concatenate([_triangles(blade) for blade in blades]), _green(random))


def _fern(random: Array) -> Mesh:
    lines, across = _stalks(random, random.integers(8, 22), random.uniform(0.4, 1.3))
    width = across * random.uniform(0.07, 0.2) * np.sin(np.linspace(0.2, 3, 12))[:, None]
    start, end = lines[:, :-1], lines[:, 1:]
    leaflets = [np.stack([start, end, end + side * width], 2) for side in (-1, 1)]
    return _faceted(np.concatenate(leaflets).reshape(-1, 3, 3), _green(random))
