"""Estimates the network's time on two Radeon cards by counting the instructions that it issues.

python3 -m bench.radeon.estimate [--size 1920x1080]

It needs a build with the tests, whose HIP stand-in records the launches. Memory, barriers and launches cost
nothing here, so a real card will be slower.
"""

import argparse
import math
import os
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from .check import is_network
from .code_object import Instruction, read_kernels
from .walk import walk

PRODUCTS_IN_A_WMMA = 16 * 16 * 16


@dataclass(frozen=True)
class Card:
    name: str
    architecture: str
    simds: int
    gigahertz: float
    wmma_cycles: dict[str, int]  # by the operands' format; a SIMD does no vector work meanwhile


CARDS = (
    Card("RX 9070 XT", "gfx1201", 128, 2.97, {"fp8": 8, "f16": 16}),
    Card("RX 7900 XTX", "gfx1100", 192, 2.50, {"f16": 32}),
)


@dataclass
class Cost:
    launches: int = 0
    wmma: int = 0
    vector: int = 0
    milliseconds: float = 0

    def add_launch(self, card: Card, path: list[Instruction], waves: int) -> None:
        matrix = [card.wmma_cycles[each.name.rpartition("_")[2]] for each in path if each.is_matrix]
        vector = sum(each.is_vector for each in path)
        self.launches += 1
        self.wmma += waves * len(matrix)
        self.vector += waves * vector
        self.milliseconds += math.ceil(waves / card.simds) * (sum(matrix) + vector) / card.gigahertz / 1e6


def launches_of_one_frame(build: Path, architecture: str, size: str) -> list[str]:
    with tempfile.NamedTemporaryFile("r") as trace:
        standin = {
            "LD_LIBRARY_PATH": str(build / "standin"),
            "HIP_STANDIN_ARCH": architecture,
            "HIP_STANDIN_TRACE": trace.name,
        }
        command = [str(build / "bin" / "relume"), "bench", "--device", "hip", "--size", size, "--frames", "1"]
        # The command fails after its first frame, when it finds that the kernels did not run.
        result = subprocess.run(
            command, env=os.environ | standin, check=False, capture_output=True, text=True
        )
        lines = trace.readlines()
    ends = [index for index, line in enumerate(lines) if line.split()[0].endswith("_head")]
    if not ends:
        raise SystemExit(f"no frame was launched on {architecture}: {result.stderr.strip()}")
    return lines[: ends[0] + 1]


def costs_of(card: Card, build: Path, size: str) -> dict[str, Cost]:
    kernels = {each.name: each for each in read_kernels(build / "kernels" / f"{card.architecture}.co")}
    costs: dict[str, Cost] = defaultdict(Cost)
    for line in launches_of_one_frame(build, card.architecture, size):
        name, groups, threads, arguments = line.split()
        if is_network(kernels[name]):
            waves = int(groups) * int(threads) // 32
            costs[name].add_launch(card, list(walk(kernels[name], bytes.fromhex(arguments))), waves)
    return costs


def print_costs(card: Card, costs: dict[str, Cost]) -> None:
    print(f"{card.name:26} launches  vector/WMMA  estimated ms")
    for name, cost in costs.items():
        ratio = f"{cost.vector / cost.wmma:.1f}" if cost.wmma else ""
        print(f"  {name:24} {cost.launches:8} {ratio:>12} {cost.milliseconds:13.2f}")
    total = sum(cost.milliseconds for cost in costs.values())
    products = sum(cost.wmma for cost in costs.values()) * PRODUCTS_IN_A_WMMA
    work = f" for {products / 1e9:.0f} GMAC" if products else ""
    print(f"ESTIMATE, not a measurement: {total:.1f} ms of instructions{work}\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--build", type=Path, default=Path("build"))
    options = parser.parse_args()
    for card in CARDS:
        print_costs(card, costs_of(card, options.build, options.size))


if __name__ == "__main__":
    main()
