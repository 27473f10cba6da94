"""Things that stand on the origin of a layout's frame, with their fronts toward +z."""

import math
from collections.abc import Callable
from itertools import pairwise, product

from .layout import Layout, Triple, spread

Maker = Callable[[Layout], None]


def legs(scene: Layout, size: Triple, thickness: float, material: int) -> None:
    kind = scene.random.choice(["box", "rod"])
    for x, z in product((-0.46, 0.46), repeat=2):
        scene.add(kind, (x * size[0], 0, z * size[2]), (thickness, size[1], thickness), material)


def trinket(scene: Layout, foot: Triple, size: float) -> None:
    kind = scene.random.choice(["prop", "prop", "vase", "fern", "box", "box", "box", "ball", "cylinder"])
    if kind in {"prop", "vase", "fern"}:
        scene.model(kind, foot, size)
    else:
        sides = (size * scene.between(0.4, 1), size * scene.between(0.5, 1), size * scene.between(0.5, 1))
        scene.add(kind, foot, sides, scene.material("paint", "picture", "wood"), (scene.around(0.4), 0, 0))


def chair(scene: Layout) -> None:
    frame, seat = scene.material("wood", "metal", "paint"), scene.material("wood", "cloth", "paint")
    width, back = scene.between(0.4, 0.6), scene.between(0.3, 0.6)
    legs(scene, (width, 0.44, width), scene.between(0.02, 0.05), frame)
    scene.add(scene.random.choice(["box", "cushion"]), (0, 0.42, 0), (width, 0.07, width), seat)
    if scene.chance(0.5):
        scene.add("cushion", (0, 0.48, -width / 2), (width, back, 0.07), seat, (0, -0.12, 0))
    elif scene.chance(0.8):
        for x in spread(width, 0.11):
            scene.box((x, 0.46, -width / 2), (0.03, back, 0.025), frame)
        scene.box((0, 0.42 + back, -width / 2), (width, 0.07, 0.03), frame)


def table(scene: Layout) -> None:
    wood, height = scene.material("wood", "wood", "paint", "cloth"), scene.random.choice([0.42, 0.74, 0.74])
    width, depth = scene.between(0.9, 1.8), scene.between(0.7, 1.2)
    if scene.chance(0.4):
        depth = width
        scene.add("cylinder", (0, height, 0), (width, 0.04, depth), wood)
        scene.add("vase", (0, 0, 0), (0.4, height, 0.4), wood)
    else:
        scene.box((0, height, 0), (width, 0.04, depth), wood)
        legs(scene, (width, height, depth), 0.06, wood)
    for _ in scene.times(0, 4):
        foot = (scene.around(0.3 * width), height + 0.04, scene.around(0.3 * depth))
        trinket(scene, foot, scene.between(0.12, 0.45))
    for side in scene.times(0, 4):
        away = (width if side % 2 else depth) / 2 + scene.between(0, 0.4)
        with scene.at(0, 0, 0, side * math.pi / 2 + scene.around(0.3)), scene.at(0, 0, -away):
            chair(scene)


def sofa(scene: Layout) -> None:
    cloth, width, gap = scene.material("cloth"), scene.between(0.7, 2.2), scene.between(0.02, 0.18)
    legs(scene, (width, gap, 0.8), 0.05, scene.material("wood"))
    seats = spread(width, 0.7)
    for x in seats:
        scene.add("cushion", (x, gap, 0), (width / len(seats), 0.32, 0.85), cloth)
        scene.add("cushion", (x, gap + 0.1, -0.35), (width / len(seats), 0.7, 0.25), cloth, (0, -0.15, 0))
    for side in (-1, 1):
        scene.add("cushion", (side * (width / 2 + 0.06), gap, 0), (0.18, 0.52, 0.85), cloth)


def bed(scene: Layout) -> None:
    wood, width = scene.material("wood", "metal"), scene.between(0.9, 1.7)
    with scene.at(0, 0, 0.6):
        legs(scene, (width, 0.3, 2.1), 0.07, wood)
        scene.add("cushion", (0, scene.between(0.1, 0.25), 0), (width, 0.35, 2), scene.material("cloth"))
        scene.add("cushion", (0, 0.5, -0.7), (0.7 * width, 0.16, 0.4), scene.material("cloth", "trim"))
        for z in (-1, 1)[: 1 + scene.chance(0.5)]:
            with scene.at(0, 0.2, z):
                railing(scene, width, 0.75 - 0.15 * z, wood)


def shelves(scene: Layout, width: float = 0, height: float = 0) -> None:
    width, height = width or scene.between(0.5, 1.6), height or scene.between(0.7, 2.1)
    wood, depth = scene.material("wood", "trim", "metal"), scene.between(0.3, 0.7)
    if scene.chance(0.5):
        legs(scene, (width, height, depth), 0.045, wood)
    else:
        scene.box((0, 0, -depth / 2), (width, height, 0.02), wood)
        for side in (-0.5, 0.5):
            scene.box((side * width, 0, 0), (0.03, height, depth), wood)
    count, fullness = max(2, round(height / scene.between(0.3, 0.7))), scene.random.random() ** 2
    for level in range(count + 1):
        y = 0.08 + (height - 0.1) * level / count
        scene.box((0, y, 0), (width, 0.03, depth), wood)
        for x in spread(width, 0.4):
            if scene.chance(fullness):
                trinket(scene, (x, y + 0.03, 0), scene.between(0.4, 0.85) * height / count)


def cabinet(scene: Layout) -> None:
    wood, gap = scene.material("wood", "wood", "trim", "paint"), scene.between(0.01, 0.2)
    width, height = scene.between(0.5, 1.5), scene.between(0.5, 2)
    legs(scene, (width, gap, 0.5), 0.05, wood)
    scene.box((0, gap, 0), (width, height, 0.5), wood)
    columns, rows = spread(width, 0.5), spread(height, scene.random.choice([0.25, 0.5, 2]))
    door = (width / len(columns) - 0.03, height / len(rows) - 0.03, 0.02)
    for x, y in product(columns, rows):
        scene.box((x, gap + height / 2 + y - door[1] / 2, 0.26), door, wood)
        scene.box((x, gap + height / 2 + y, 0.28), (0.1, 0.02, 0.03), scene.material("metal"))
    if scene.chance(0.6):
        trinket(scene, (scene.around(0.2), gap + height, 0), scene.between(0.2, 0.5))


def radiator(scene: Layout) -> None:
    paint, height = scene.material("trim"), scene.between(0.5, 0.9)
    for x in spread(scene.between(0.6, 1.5), 0.08):
        scene.box((x, 0.12, -0.25), (0.045, height, 0.14), paint)


def railing(scene: Layout, length: float, height: float, material: int) -> None:
    spacing = scene.between(0.1, 0.25)
    bar = spacing * scene.between(0.1, 0.6)
    for x in spread(length, spacing):
        scene.box((x, 0, 0), (bar, height, 0.02), material)
    for y in (0.2 * height, height * scene.random.choice([0.75, 1])):
        scene.box((0, y, 0.02), (length, 0.04, 0.03), material)


def fence(scene: Layout) -> None:
    railing(scene, scene.between(1.5, 6), scene.between(0.7, 1.5), scene.material("wood", "trim", "metal"))


def bench(scene: Layout) -> None:
    wood, width = scene.material("wood", "paint"), scene.between(1.2, 2)
    legs(scene, (width, 0.44, 0.4), 0.04, scene.material("metal"))
    for z in spread(0.45, 0.11):
        scene.box((0, 0.44, z), (width, 0.03, 0.08), wood)
    for level in scene.times(0, 3):
        scene.box((0, 0.55 + 0.12 * level, -0.24), (width, 0.08, 0.03), wood)


def pallets(scene: Layout) -> None:
    wood = scene.material("wood")
    for level in scene.times(1, 3):
        with scene.at(scene.around(0.1), 0.14 * level, 0, scene.around(0.2)):
            for z in (-0.4, 0, 0.4):
                scene.box((0, 0, z), (1.2, 0.11, 0.09), wood)
            for x in spread(1.2, 0.19):
                scene.box((x, 0.11, 0), (0.12, 0.025, 0.9), wood)


def crates(scene: Layout) -> None:
    paint, is_open = scene.material("paint", "wood", "picture"), scene.chance(0.5)
    width, height = scene.between(0.4, 1.1), scene.between(0.3, 0.7)
    for level in scene.times(1, 3):
        with scene.at(scene.around(0.1), level * height, 0, scene.around(0.4)):
            scene.box((0, 0, 0), (width, 0.04 if is_open else height, width), paint)
            for side in range(4):
                with scene.at(0, 0, 0, side * math.pi / 2):
                    scene.box((0, 0, width / 2), (width, height - 0.01, 0.02), paint)
                    scene.box((0, height - 0.06, width / 2), (width + 0.05, 0.05, 0.06), paint)


def barrels(scene: Layout) -> None:
    kind, paint = scene.random.choice(["barrel", "cylinder"]), scene.material("wood", "paint")
    width, height = scene.between(0.5, 0.8), scene.between(0.7, 1)
    for level in scene.times(1, 2):
        scene.add(kind, (0, level * height, 0), (width, height, width), paint)


def parasol(scene: Layout) -> None:
    width = scene.between(1.8, 3)
    scene.add("rod", (0, 0, 0), (0.05, 2.3, 0.05), scene.material("metal", "trim"))
    scene.add("cone", (0, 2, 0), (width, 0.45, width), scene.material("cloth"))


def cart(scene: Layout) -> None:
    paint, dark = scene.material("paint"), scene.material("glass")
    length, width, wheel = scene.between(1.2, 3.8), scene.between(0.8, 1.6), scene.between(0.4, 0.7)
    scene.add("cushion", (0, wheel / 2, 0), (length, 0.6, width), paint)
    with scene.at(0, wheel / 2 + 0.5, 0):
        legs(scene, (length / 2, 0.7, 0.9 * width), 0.06, dark)
        scene.box((0, 0.7, 0), (length / 2, 0.05, 0.9 * width), paint)
    for x, z in product((-0.32, 0.32), (-0.5, 0.5)):
        foot = (x * length, wheel / 2 - 0.1, z * width)
        scene.add("cylinder", foot, (wheel, 0.2, wheel), dark, (0, math.pi / 2, 0))


def figure(scene: Layout) -> None:
    coat, trousers = scene.material("cloth", "picture"), scene.material("cloth")
    scene.add("cushion", (0, 0.85, 0), (0.4, 0.65, 0.24), coat)
    scene.add("ball", (0, 1.5, 0), (0.19, 0.25, 0.21), scene.material("wood"))
    for side in (-1, 1):
        scene.add("barrel", (0.1 * side, 0, 0), (0.16, 0.9, 0.18), trousers, (0, scene.around(0.3), 0))
        scene.add("barrel", (0.27 * side, 0.8, 0), (0.1, 0.65, 0.1), coat, (0, scene.around(0.6), 0))


def potted_plant(scene: Layout) -> None:
    scene.add("barrel", (0, 0, 0), (0.35, 0.33, 0.35), scene.material("paint", "roof"))
    scene.model(scene.random.choice(["fern", "fern", "bush", "grass"]), (0, 0.3, 0), scene.between(0.6, 1.5))


def plant(scene: Layout) -> None:
    scene.model(scene.random.choice(["fern", "bush", "grass"]), (0, -0.05, 0), scene.between(0.5, 1.4))


def tree(scene: Layout) -> None:
    scene.model("tree", (0, -0.1, 0), scene.between(3.5, 9))


def rock(scene: Layout) -> None:
    size = 0.25 * 9 ** scene.random.random()
    sides = (size, size * scene.between(0.5, 1), size * scene.between(0.6, 1.3))
    scene.add("rock", (0, -0.25 * size, 0), sides, scene.material("stone"))


def prop(scene: Layout) -> None:
    scene.model("prop", (0, 0, 0), scene.between(0.4, 1.6))


def sign(scene: Layout) -> None:
    height = scene.between(1, 2.5)
    scene.add("rod", (0, 0, 0), (0.06, height, 0.06), scene.material("metal"))
    scene.box(
        (0, height, 0), (scene.between(0.5, 1.6), scene.between(0.4, 1), 0.04), scene.material("picture")
    )


def street_lamp(scene: Layout) -> None:
    metal, height = scene.material("metal"), scene.between(3, 5.5)
    scene.add("rod", (0, 0, 0), (0.1, height, 0.1), metal)
    scene.rod((0, height, 0), (0, height + 0.2, 0.8), 0.06, metal)
    scene.box((0, height + 0.12, 0.9), (0.2, 0.1, 0.45), scene.material("glow"))
    scene.lamp((0, height - 0.1, 0.9))


def wire(scene: Layout, start: Triple, end: Triple) -> None:
    sag, thickness, metal = scene.between(0.1, 0.9), scene.between(0.012, 0.04), scene.material("glass")
    points = []
    for step in range(9):
        x, y, z = (a + (b - a) * step / 8 for a, b in zip(start, end, strict=True))
        points.append((x, y - sag * step * (8 - step) / 16, z))
    for first, second in pairwise(points):
        scene.rod(first, second, thickness, metal)


ALONG_WALLS: list[Maker] = [
    sofa,
    bed,
    shelves,
    shelves,
    cabinet,
    cabinet,
    radiator,
    potted_plant,
    chair,
    prop,
]
IN_ROOMS: list[Maker] = [table, table, chair, sofa, prop, prop, potted_plant, figure]
IN_STORES: list[Maker] = [pallets, crates, crates, barrels, cart, prop, shelves, figure]
IN_TOWNS: list[Maker] = [
    pallets, crates, barrels, cart, prop, prop, bench, parasol, chair, table, tree, tree, plant, plant, fence,
    sign, figure, potted_plant,
]  # fmt: skip
IN_FIELDS: list[Maker] = [
    tree,
    tree,
    tree,
    plant,
    plant,
    plant,
    rock,
    rock,
    rock,
    fence,
    prop,
    bench,
    parasol,
]
