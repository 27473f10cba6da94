"""Estimates the network's time on two Radeon cards by counting the instructions that it issues.

python3 -m bench.radeon.estimate [--size 1920x1080]

It needs a build with the tests, whose HIP stand-in records the launches. The range adds waits for loads of
100 to 500 cycles. Bandwidth, barriers and launches cost nothing here, so a real card will be slower.
"""

import argparse
import math
import os
import subprocess
import tempfile
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from .check import is_network
from .code_object import Instruction, Kernel, read_kernels
from .stalls import cycles_with_stalls, stretches_of
from .walk import walk

PRODUCTS_IN_A_WMMA = 16 * 16 * 16
LOAD_CYCLES = (100, 500)  # assumed, for the nearest cache and for the farthest
SIMDS_IN_A_PROCESSOR = 4
LDS_BYTES_IN_A_PROCESSOR = 128 * 1024
MOST_WAVES = 16


@dataclass(frozen=True)
class Card:
    name: str
    architecture: str
    simds: int
    gigahertz: float
    wmma_cycles: dict[str, int]  # by the operands' format; a SIMD does no vector work meanwhile
    vgprs: int = 1536  # in a SIMD, for each lane; given out in 64 parts

    def cycles_of(self, instruction: Instruction) -> int:
        if instruction.is_matrix:
            return self.wmma_cycles[instruction.name.rpartition("_")[2]]
        return int(instruction.is_vector)

    def resident_waves(self, kernel: Kernel, group_waves: int) -> int:
        """In one SIMD."""
        by_registers = min(MOST_WAVES, 64 // math.ceil(64 * kernel.vgprs / self.vgprs))
        by_lds = LDS_BYTES_IN_A_PROCESSOR // max(kernel.lds_bytes, 1)
        groups = min(by_registers * SIMDS_IN_A_PROCESSOR // group_waves, by_lds)
        return max(1, groups * group_waves // SIMDS_IN_A_PROCESSOR)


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
    with_stalls: dict[int, float] = field(default_factory=lambda: dict.fromkeys(LOAD_CYCLES, 0.0))

    def add_launch(
        self, card: Card, kernel: Kernel, path: list[Instruction], groups: int, threads: int
    ) -> None:
        waves = groups * threads // 32
        turns = math.ceil(waves / card.simds)
        resident = card.resident_waves(kernel, threads // 32)
        self.launches += 1
        self.wmma += waves * sum(each.is_matrix for each in path)
        self.vector += waves * sum(each.is_vector for each in path)
        self.milliseconds += turns * sum(map(card.cycles_of, path)) / card.gigahertz / 1e6
        for latency in LOAD_CYCLES:
            cycles = cycles_with_stalls(stretches_of(path, card.cycles_of, latency), turns, resident)
            self.with_stalls[latency] += cycles / card.gigahertz / 1e6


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
            path = list(walk(kernels[name], bytes.fromhex(arguments)))
            costs[name].add_launch(card, kernels[name], path, int(groups), int(threads))
    return costs


def print_costs(card: Card, costs: dict[str, Cost]) -> None:
    print(f"{card.name:26} launches  vector/WMMA  estimated ms   with stalls")
    for name, cost in costs.items():
        ratio = f"{cost.vector / cost.wmma:.1f}" if cost.wmma else ""
        stalled = " to ".join(f"{each:.2f}" for each in cost.with_stalls.values())
        print(f"  {name:24} {cost.launches:8} {ratio:>12} {cost.milliseconds:13.2f} {stalled:>13}")
    total = sum(cost.milliseconds for cost in costs.values())
    products = sum(cost.wmma for cost in costs.values()) * PRODUCTS_IN_A_WMMA
    work = f" for {products / 1e9:.0f} GMAC" if products else ""
    least, most = (sum(cost.with_stalls[latency] for cost in costs.values()) for latency in LOAD_CYCLES)
    print(f"ESTIMATE, not a measurement: {total:.2f} ms of instructions{work}", end="")
    print(f", {least:.1f} to {most:.1f} ms with stalls\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--build", type=Path, default=Path("build"))
    options = parser.parse_args()
    for card in CARDS:
        print_costs(card, costs_of(card, options.build, options.size))


if __name__ == "__main__":
    main()
