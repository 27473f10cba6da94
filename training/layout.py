"""A scene while it is being put together: things, lamps, and places for a camera. y is up."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from random import Random
from typing import NamedTuple

Triple = tuple[float, float, float]

# A view gives each role so many materials, which are numbered in this order.
ROLES = {
    "ground": 2, "wall": 4, "ceiling": 1, "roof": 2, "trim": 2, "wood": 3, "cloth": 3, "paint": 4,
    "metal": 1, "glass": 1, "stone": 1, "picture": 2, "own": 1, "glow": 1,
}  # fmt: skip
FIRST_MATERIAL = {role: sum(list(ROLES.values())[:index]) for index, role in enumerate(ROLES)}


class Shape(NamedTuple):
    number: int
    size: Triple  # as it was modelled


class Layout:
    """Places are in the current frame, which `at` moves and turns."""

    def __init__(self, random: Random, shapes: dict[str, list[Shape]]) -> None:
        self.random, self.shapes = random, shapes
        self.room = (math.inf, math.inf)  # half its width and depth, if the cameras are in one
        # Centre, size, yaw, pitch, roll, velocity, shape and material.
        self.things: list[tuple[float, ...]] = []
        self.lamps: list[Triple] = []
        self.cameras: list[tuple[Triple, Triple]] = []  # an eye, and what it looks at
        self._origin, self._yaw = (0.0, 0.0, 0.0), 0.0
        self._velocity = (0.0, 0.0, 0.0)

    def between(self, low: float, high: float) -> float:
        return self.random.uniform(low, high)

    def around(self, reach: float) -> float:
        return self.random.uniform(-reach, reach)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def times(self, least: int, most: int) -> range:
        return range(self.random.randint(least, most))

    def material(self, *roles: str) -> int:
        role = self.random.choice(roles)
        return FIRST_MATERIAL[role] + self.random.randrange(ROLES[role])

    def in_world(self, place: Triple) -> Triple:
        (x, y, z), cosine, sine = place, math.cos(self._yaw), math.sin(self._yaw)
        origin = self._origin
        return origin[0] + x * cosine + z * sine, origin[1] + y, origin[2] - x * sine + z * cosine

    @contextmanager
    def at(self, x: float, y: float, z: float, yaw: float = 0, *, moving: bool = False) -> Iterator[None]:
        saved = self._origin, self._yaw, self._velocity
        self._origin, self._yaw = self.in_world((x, y, z)), self._yaw + yaw
        if moving:
            self._velocity = (self.around(0.02), 0, self.around(0.02))
        yield
        self._origin, self._yaw, self._velocity = saved

    def add(self, kind: str, foot: Triple, size: Triple, material: int, tilt: Triple = (0, 0, 0)) -> None:
        """`foot` is the middle of the underside before the tilt, which is yaw, pitch and roll."""
        self._append(self.random.choice(self.shapes[kind]).number, foot, size, material, tilt)

    def box(self, foot: Triple, size: Triple, material: int, tilt: Triple = (0, 0, 0)) -> None:
        self._append(0, foot, size, material, tilt)

    def model(self, kind: str, foot: Triple, longest: float) -> None:
        """A shape in its own proportions and colours."""
        shape = self.random.choice(self.shapes[kind])
        x, y, z = (side * longest / max(shape.size) for side in shape.size)
        material = self.material("paint" if kind == "vase" else "own")
        self._append(shape.number, foot, (x, y, z), material, (self.around(math.pi), 0, 0))

    def rod(self, start: Triple, end: Triple, thickness: float, material: int) -> None:
        x, y, z = (b - a for a, b in zip(start, end, strict=True))
        length = math.hypot(x, y, z)
        foot = (start[0] + x / 2, start[1] + y / 2 - length / 2, start[2] + z / 2)
        tilt = (math.atan2(x, z), math.atan2(math.hypot(x, z), y), 0)
        self.add("rod", foot, (thickness, length, thickness), material, tilt)

    def lamp(self, place: Triple) -> None:
        self.lamps.append(self.in_world(place))

    def _append(self, shape: int, foot: Triple, size: Triple, material: int, tilt: Triple) -> None:
        centre = self.in_world((foot[0], foot[1] + size[1] / 2, foot[2]))
        self.things.append((*centre, *size, self._yaw + tilt[0], *tilt[1:], *self._velocity, shape, material))


def spread(length: float, spacing: float) -> list[float]:
    """The middles of equal parts, each about `spacing` long, of a line that is centred on zero."""
    count = max(1, round(length / spacing))
    return [((index + 0.5) / count - 0.5) * length for index in range(count)]
