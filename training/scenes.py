"""The kinds of scene: rooms, halls, courtyards with arcades, streets, open country and plain solids."""

import math
from collections.abc import Iterator

from . import buildings, furniture
from .furniture import Maker
from .layout import Layout, spread

CAMERAS = 16  # in each scene


def lay_out(scene: Layout) -> None:
    scene.box((0, -1.02, 0), (600, 1, 600), scene.material("ground"))
    kinds = [_room, _room, _room, _hall, _courtyard, _courtyard, _street, _country, _solids]
    scene.random.choice(kinds)(scene)


def _scatter(scene: Layout, makers: list[Maker], count: int, width: float, depth: float) -> None:
    favourites = scene.random.choices(makers, k=10)
    for _ in range(count):
        x, z, yaw = scene.around(width / 2), scene.around(depth / 2), scene.around(math.pi)
        with scene.at(x, 0, z, yaw, moving=scene.chance(0.25)):
            scene.random.choice(favourites)(scene)


def _sides(scene: Layout, width: float, depth: float) -> Iterator[float]:
    """Enters the frame of each side of a rectangle, facing inward, and gives that side's length."""
    for side in range(4):
        length, away = (depth, width) if side % 2 else (width, depth)
        with scene.at(0, 0, 0, side * math.pi / 2), scene.at(0, 0, -away / 2):
            yield length


def _cameras(scene: Layout, width: float, depth: float, highest: float) -> None:
    """Most stand near the rim and look across the middle; some look anywhere."""
    for _ in range(CAMERAS):
        x, z = scene.around(1), scene.around(1)
        outward = scene.between(0.6, 1) / max(abs(x), abs(z))
        height = scene.between(1.1, 2 if scene.chance(0.75) else highest)
        eye = (x * outward * width / 2, height, z * outward * depth / 2)
        stray = 0.22 if scene.chance(0.75) else 0.7
        target = (scene.around(stray * width), scene.between(0.4, 1.9), scene.around(stray * depth))
        scene.cameras.append((eye, target))


def _shell(scene: Layout, width: float, depth: float, height: float, along_walls: list[Maker]) -> None:
    scene.room = (width / 2 + 0.3, depth / 2 + 0.3)
    scene.box((0, -0.1, 0), (width + 0.4, 0.1, depth + 0.4), scene.material("wood", "ground", "stone"))
    scene.box((0, height, 0), (width + 0.6, 0.2, depth + 0.6), scene.material("ceiling", "ceiling", "wood"))
    windows, paint = buildings.choose_windows(scene, height), scene.material("wall")
    skirting, crowding = scene.material("trim", "wood"), scene.between(0.4, 1)
    for side, length in enumerate(_sides(scene, width, depth)):
        has_windows = scene.chance(0.95 if side == 0 else 0.35)
        material = paint if scene.chance(0.75) else scene.material("wall", "wood")
        buildings.wall(scene, length, height, material, windows if has_windows else None)
        scene.box((0, 0, 0), (length, 0.1, 0.04), skirting)
        for x in spread(length - 0.6, 1.6):
            if scene.chance(crowding):
                with scene.at(x, 0, scene.between(0.38, 0.55)):
                    scene.random.choice(along_walls)(scene)
            if not has_windows and scene.chance(0.35):
                across, up = scene.between(0.4, 1), scene.between(0.4, 0.7)
                scene.box((x, 1.5, 0), (across + 0.1, up + 0.1, 0.05), scene.material("wood"))
                scene.box((x, 1.55, 0), (across, up, 0.06), scene.material("picture"))
    for _ in scene.times(1, 3):
        place = (scene.around(0.3 * width), height - scene.between(0.35, 0.9), scene.around(0.3 * depth))
        scene.lamp(place)
    for _ in scene.times(0, 5):
        with (
            scene.at(0, 0, 0, scene.around(math.pi)),
            scene.at(0, 0, max(width, depth) + scene.between(2, 15)),
        ):
            furniture.tree(scene)
    _cameras(scene, width - 1, depth - 1, height - 0.5)


def _room(scene: Layout) -> None:
    width, depth, height = scene.between(4, 9), scene.between(4, 8), scene.between(2.5, 3.6)
    _shell(scene, width, depth, height, furniture.ALONG_WALLS)
    if scene.chance(0.55):
        wood, size = scene.material("wood", "ceiling"), scene.between(0.1, 0.24)
        for z in spread(depth, scene.between(0.6, 1.5)):
            scene.box((0, height - size, z), (width, size, 0.8 * size), wood)
    if scene.chance(0.6):
        scene.box((0, 0, 0), (0.45 * width, 0.015, 0.4 * depth), scene.material("cloth", "picture"))
    if scene.chance(0.7):
        furniture.table(scene)
    _scatter(scene, furniture.IN_ROOMS, int(width * depth * scene.between(0.02, 0.14)), width - 2, depth - 2)


def _hall(scene: Layout) -> None:
    width, depth, height = scene.between(5, 14), scene.between(9, 22), scene.between(3.5, 7)

    def rack(inside: Layout) -> None:
        furniture.shelves(inside, 1.5, 0.5 * height)

    _shell(scene, width, depth, height, [rack, rack, furniture.crates, furniture.barrels])
    metal, bar = scene.material("metal", "paint", "wood"), scene.between(0.04, 0.1)
    for z in spread(depth, scene.between(2.5, 5)):
        scene.box((0, height - 0.8, z), (width, bar, bar), metal)
        for x in spread(width, 1.4):
            for side in (-0.7, 0.7):
                scene.rod((x, height, z), (x + side, height - 0.8, z), bar, metal)
    if scene.chance(0.3):
        style, stone = scene.random.getrandbits(6), scene.material("stone", "wall")
        for side in (-1, 1):
            with scene.at(side * width / 4, 0, 0, math.pi / 2):
                buildings.colonnade(scene, depth, height, style, stone)
    _scatter(scene, furniture.IN_STORES, int(width * depth * scene.between(0.06, 0.2)), width - 2, depth - 2)


def _courtyard(scene: Layout) -> None:
    width, depth = scene.between(8, 20), scene.between(8, 20)
    height, walk = scene.between(2.8, 4.2), scene.between(2, 4)
    style, stone, back = scene.random.getrandbits(6), scene.material("stone", "wall"), scene.material("wall")
    scene.box((0, -0.1, 0), (width + 2 * walk, 0.1, depth + 2 * walk), scene.material("ground", "stone"))
    for length in _sides(scene, width, depth):
        if scene.chance(0.15):
            buildings.house(scene, length, scene.random.randint(1, 3))
            continue
        buildings.colonnade(scene, length, height, style, stone)
        scene.box((0, height, -walk / 2), (length + 2 * walk, 0.15, walk), scene.material("wall", "ceiling"))
        scene.box((0, 0, -walk - 0.2), (length + 2 * walk, height, 0.4), back)
        if scene.chance(0.85):
            with scene.at(0, 0, 0.1):
                buildings.house(scene, length + 2 * walk, scene.random.randint(1, 2), height + 0.01)
    count = int(width * depth * scene.between(0.05, 0.16))
    _scatter(scene, furniture.IN_TOWNS, count, width + walk, depth + walk)
    for _ in range(3):
        scene.lamp((scene.around(width / 2), 2.5, scene.around(depth / 2)))
    _cameras(scene, width + 1.6 * walk, depth + 1.6 * walk, 2.6)


def _street(scene: Layout) -> None:
    width, length, kerb = scene.between(5, 14), scene.between(30, 55), scene.material("stone", "ground")
    tallest = scene.random.randint(2, 4)
    for side in (-1, 1):
        with scene.at(0, 0, 0, side * math.pi / 2), scene.at(0, 0, -width / 2):
            scene.box((0, 0, 0), (length, 0.1, 0.4 * width), kerb)
            plots = spread(length, scene.between(5, 9))
            for x in plots:
                if scene.chance(0.9):
                    with scene.at(x, 0, -scene.between(0, 1)):
                        buildings.house(scene, length / len(plots) - 0.05, scene.random.randint(1, tallest))
            for x in spread(length, scene.between(8, 16)):
                with scene.at(x, 0, 0.18 * width):
                    furniture.street_lamp(scene)
        with scene.at(0, 0, 0, (side + 1) * math.pi / 2), scene.at(0, 0, -length / 2 - 6):
            buildings.house(scene, 14, 2)
    for _ in scene.times(0, 8):
        z, height = scene.around(length / 2), scene.between(3.5, 7)
        furniture.wire(
            scene, (-width / 2, height, z), (width / 2, height + scene.around(1), z + scene.around(6))
        )
    _scatter(scene, furniture.IN_TOWNS, int(width * length * scene.between(0.04, 0.12)), width - 1, length)
    _cameras(scene, width - 1.5, 0.7 * length, 5)


def _country(scene: Layout) -> None:
    for _ in scene.times(3, 10):
        size = scene.between(30, 90)
        with scene.at(0, 0, 0, scene.around(math.pi)):
            foot = (0, -0.2 * size, scene.between(70, 130))
            scene.add(
                scene.random.choice(["ball", "rock"]),
                foot,
                (size, 0.4 * size, size),
                scene.material("ground"),
            )
    for _ in scene.times(0, 10):
        with (
            scene.at(0, 0, 0, scene.around(math.pi)),
            scene.at(0, 0, -scene.between(14, 32), scene.around(0.8)),
        ):
            buildings.house(scene, scene.between(5, 10), scene.random.randint(1, 2))
    _scatter(scene, furniture.IN_FIELDS, scene.random.randint(30, 110), 34, 34)
    _scatter(scene, [furniture.tree], scene.random.randint(5, 120), 100, 100)
    for _ in scene.times(50, 900):
        scene.model("grass", (scene.around(15), -0.02, scene.around(15)), scene.between(0.2, 0.7))
    scene.lamp((scene.around(5), 3, scene.around(5)))
    _cameras(scene, 22, 22, 6)


def _solids(scene: Layout) -> None:
    """As in a test render or a game's prototype: large smooth shapes on an empty floor."""
    width, depth = scene.between(5, 12), scene.between(5, 12)
    for length in _sides(scene, width + 2, depth + 2):
        if scene.chance(0.6):
            scene.box((0, -0.02, 0), (length, scene.between(1, 4), 0.2), scene.material("wall", "paint"))
    for _ in scene.times(3, 12):
        kind, side = scene.random.choice(["ball", "ball", "box", "cylinder", "cone"]), scene.between(0.4, 1.8)
        size = (side, side * (1 if kind == "ball" else scene.between(0.4, 1.6)), side)
        foot = (scene.around(0.35 * width), -0.02, scene.around(0.35 * depth))
        scene.add(kind, foot, size, scene.material("paint", "trim"), (scene.around(math.pi), 0, 0))
    scene.lamp((scene.around(3), 4, scene.around(3)))
    _cameras(scene, width, depth, 4)
