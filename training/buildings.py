"""Walls, houses and arcades. Each runs along x, with its face at z = 0 and toward +z."""

from itertools import product
from typing import NamedTuple

from . import furniture
from .layout import Layout, spread


class Windows(NamedTuple):
    width: float
    height: float
    sill: float
    spacing: float
    columns: int
    rows: int
    bar: float
    material: int


def choose_windows(scene: Layout, storey: float) -> Windows:
    width, sill = scene.between(0.8, 2.2), storey * scene.between(0.2, 0.45)
    height = (storey - sill) * scene.between(0.55, 0.85)
    panes = scene.random.randint(1, 4), scene.random.randint(1, 3)
    spacing, bar = width + scene.between(0.6, 2.5), scene.between(0.025, 0.06)
    return Windows(width, height, sill, spacing, *panes, bar, scene.material("trim", "trim", "wood"))


def window_frame(scene: Layout, windows: Windows) -> None:
    width, height, material = windows.width, windows.height, windows.material
    for column in range(windows.columns + 1):
        bar = windows.bar * (2 if column in {0, windows.columns} else 1)
        scene.box(((column / windows.columns - 0.5) * width, 0, 0), (bar, height, 0.06), material)
    for row in range(1, windows.rows + 1):
        scene.box((0, row / windows.rows * height - windows.bar, 0), (width, windows.bar, 0.05), material)
    scene.box((0, -0.04, 0.04), (width + 0.2, 0.06, 0.22), material)


def wall(scene: Layout, length: float, height: float, material: int, windows: Windows | None) -> None:
    """With real openings, which let the light in."""
    thickness = 0.24

    def piece(left: float, right: float, bottom: float, top: float) -> None:
        foot = ((left + right) / 2, bottom, -thickness / 2)
        scene.box(foot, (right - left, top - bottom, thickness), material)

    left = -length / 2 - thickness
    if windows:
        for x in spread(length - 0.6, windows.spacing + 0.3):
            right = x + windows.width / 2
            piece(left, max(x - windows.width / 2, left + 0.01), 0, height)
            piece(x - windows.width / 2, right, 0, windows.sill)
            piece(x - windows.width / 2, right, windows.sill + windows.height, height)
            with scene.at(x, windows.sill, -0.06):
                window_frame(scene, windows)
            left = right
    piece(left, length / 2 + thickness, 0, height)


def house(scene: Layout, width: float, storeys: int, base: float = 0) -> None:
    """Solid, with dark panes. It starts at the height `base`."""
    storey, depth = scene.between(2.6, 3.3), scene.between(5, 8)
    top, trim = base + storeys * storey, scene.material("trim", "stone", "wood")
    scene.box((0, base, -depth / 2), (width, top - base, depth), scene.material("wall"))
    eaves, roof = scene.between(0.1, 0.8), scene.material("roof")
    if scene.chance(0.8):
        scene.add(
            "gable", (0, top, -depth / 2), (width + eaves, scene.between(1, 3), depth + 2 * eaves), roof
        )
        scene.box((scene.around(width / 3), top, -depth / 3), (0.6, 3, 0.6), scene.material("wall"))
    else:
        scene.box((0, top, -depth / 2), (width + eaves, 0.25, depth + eaves), trim)
    windows = choose_windows(scene, storey)
    windows = windows._replace(width=0.4 + windows.width / 2)
    for level, x in product(range(storeys), spread(width - 0.5, windows.spacing)):
        with scene.at(x, base + level * storey + windows.sill, 0.02):
            pane = scene.material("glow" if scene.chance(0.06) else "glass")
            scene.box((0, 0, -0.02), (windows.width, windows.height, 0.02), pane)
            window_frame(scene, windows)
    for level in range(1, storeys + 1):
        if scene.chance(0.5):
            scene.box((0, base + level * storey - 0.15, 0), (width, 0.14, 0.2), trim)
    if storeys > 1 and scene.chance(0.35):
        with scene.at(scene.around(width / 4), base + storey, 0.9):
            scene.box((0, -0.1, -0.45), (width / 2, 0.12, 0.95), trim)
            furniture.railing(scene, width / 2, 1, scene.material("metal"))
    if base == 0 and scene.chance(0.4):
        size = (width * scene.between(0.3, 0.8), 0.04, scene.between(1, 2.2))
        scene.box((0, 2.4, 0.45 * size[2]), size, scene.material("cloth", "roof"), (0, 0.35, 0))
    if scene.chance(0.3):
        scene.box((scene.around(width / 3), base + 2.5, 0.05), (2, 0.6, 0.08), scene.material("picture"))
    if scene.chance(0.5):
        scene.add("rod", (width / 2 - 0.2, base, 0.1), (0.1, top - base, 0.1), scene.material("metal"))


def colonnade(scene: Layout, length: float, height: float, style: int, stone: int) -> None:
    """The style's bits choose round columns, arches, thickness and spacing."""
    spacing, thickness = 2.3 + style // 16 % 4 * 0.5, 0.3 + style // 4 % 4 * 0.09
    bays, rise = spread(length, spacing), 1.0 if style & 2 else 0.3
    bay = length / len(bays)
    for x in bays:
        scene.add("arch" if style & 2 else "box", (x, height - rise, 0), (bay, rise, thickness), stone)
    for x in [middle - bay / 2 for middle in bays] + [length / 2]:
        scene.add("cylinder" if style & 1 else "box", (x, 0, 0), (thickness, height - rise, thickness), stone)
        for y in (0, height - rise - 0.2):
            scene.box((x, y, 0), (thickness + 0.18, 0.2, thickness + 0.18), stone)
