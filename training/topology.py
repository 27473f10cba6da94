"""The shape of the U, as in src/model/topology.hpp."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

FEATURE_LANES = 16
HEAD_WIDTH = 32
HIDDEN_WIDTH = 128
WINDOW_SIDE = 8
DEEPEST_LEVEL = 4  # the 512- and 1024-channel blocks below it have other forms

Entry = Literal["plain", "lift", "merge", "last_merge"]
Exit = Literal["plain", "pool", "down", "head"]


@dataclass(frozen=True)
class Block:
    number: int
    level: int
    entry: Entry
    exit: Exit
    phase: int

    @property
    def channels(self) -> int:
        return max(32, 16 << self.level)

    @property
    def shift(self) -> tuple[int, int]:
        return ((0, 0), (4, 4), (4, 0), (0, 4))[self.phase]


@dataclass(frozen=True)
class Topology:
    """How many blocks stand on each level; `down` and `up` both start at level 0."""

    down: tuple[int, ...]
    bottom: int
    up: tuple[int, ...]

    def __post_init__(self) -> None:
        if len(self.down) != len(self.up) or not 1 <= len(self.down) <= DEEPEST_LEVEL:
            raise ValueError(f"a topology has 1 to {DEEPEST_LEVEL} levels down, and as many up")
        if not all(1 <= count <= 64 for count in (*self.down, self.bottom, *self.up)):
            raise ValueError("each stage of a topology has 1 to 64 blocks")

    @staticmethod
    def parse(text: str) -> "Topology":
        """From the stages' block counts in running order, such as "2,1,4,1,3"."""
        counts = tuple(int(count) for count in text.split(","))
        middle = len(counts) // 2
        return Topology(counts[:middle], counts[middle], counts[:middle:-1])

    def __str__(self) -> str:
        return ",".join(map(str, (*self.down, self.bottom, *reversed(self.up))))

    @property
    def field_unit(self) -> int:
        """The network's input has sides that are multiples of this."""
        return max(16, 4 << len(self.down))

    def blocks(self) -> list[Block]:
        blocks: list[Block] = []
        on_level: Counter[int] = Counter()

        def add_stage(level: int, count: int, first: Entry, last: Exit) -> None:
            for index in range(count):
                entry: Entry = first if index == 0 else "plain"
                leave: Exit = last if index == count - 1 else "plain"
                blocks.append(Block(len(blocks), level, entry, leave, on_level[level] % 4))
                on_level[level] += 1

        deepest = len(self.down)
        add_stage(0, self.down[0], "lift", "pool")
        for level in range(1, deepest):
            add_stage(level, self.down[level], "plain", "down")
        add_stage(deepest, self.bottom, "plain", "plain")
        for level in range(deepest - 1, 0, -1):
            add_stage(level, self.up[level], "merge", "plain")
        add_stage(0, self.up[0], "last_merge", "head")
        return blocks
