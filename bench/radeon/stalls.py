"""Plays a launch on one SIMD, whose waves take turns while others wait for their loads.

Every load from memory takes the same time, and none waits for bandwidth. Barriers cost nothing.
"""

import heapq
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from .code_object import Instruction

LDS_CYCLES = 64  # also of a scalar load, which mostly hits its cache


@dataclass(frozen=True)
class Stretch:
    """Instructions that run without a pause, once some earlier loads have arrived."""

    awaited: list[tuple[int, int]]  # an earlier stretch, and how long after its start the load arrives
    cycles: int


def _counter_of(instruction: Instruction, has_one_for_lds_and_scalars: bool) -> str | None:
    if re.match(r"(global|buffer|flat)_load", instruction.name):
        return "load"
    if instruction.name.startswith("ds_"):
        return "ds"
    if re.match(r"s_(buffer_)?load", instruction.name):
        return "ds" if has_one_for_lds_and_scalars else "km"
    return None


def _waits_of(instruction: Instruction) -> dict[str, int]:
    """How many loads of each counter may still be under way."""
    if instruction.name == "s_waitcnt":
        names = {"vm": "load", "lgkm": "ds"}
        return {
            names[name]: int(left) for name, left in re.findall(r"(vm|lgkm)cnt\((\d+)", instruction.operands)
        }
    counters = re.findall(r"_(\w+?)cnt", instruction.name.removeprefix("s_wait"))
    if not instruction.name.startswith("s_wait_") or not counters:
        return {}
    bits = int(instruction.operands, 0)
    return dict(zip(reversed(counters), (bits & 63, bits >> 8 & 63), strict=False))


def stretches_of(
    path: list[Instruction], cycles_of: Callable[[Instruction], int], load_cycles: int
) -> Iterator[Stretch]:
    shares_counter = any(each.name == "s_waitcnt" for each in path)
    pending: dict[str, list[tuple[int, int]]] = defaultdict(list)
    awaited: list[tuple[int, int]] = []
    number = cycles = 0
    for instruction in path:
        cycles += cycles_of(instruction)
        if counter := _counter_of(instruction, shares_counter):
            pending[counter].append((number, cycles + (load_cycles if counter == "load" else LDS_CYCLES)))
        arriving = []
        for counter, left in _waits_of(instruction).items():
            count = max(0, len(pending[counter]) - left)
            arriving += pending[counter][:count]
            del pending[counter][:count]
        if arriving:
            yield Stretch(awaited, cycles)
            number, cycles, awaited = number + 1, 0, list(dict(sorted(arriving)).items())
    yield Stretch(awaited, cycles)


def cycles_with_stalls(stretches: Iterable[Stretch], waves: int, resident: int) -> int:
    """When the last wave ends. The oldest wave that is ready runs, and a new one starts when one ends."""
    program = list(stretches)
    starts: list[list[int]] = [[] for _ in range(waves)]
    ready = list(range(min(waves, resident)))
    unstarted = iter(range(len(ready), waves))
    waiting: list[tuple[int, int]] = []
    now = 0
    while ready or waiting:
        if not ready:
            now = max(now, waiting[0][0])
        while waiting and waiting[0][0] <= now:
            heapq.heappush(ready, heapq.heappop(waiting)[1])
        wave = heapq.heappop(ready)
        own = starts[wave]
        own.append(now)
        now += program[len(own) - 1].cycles
        if len(own) < len(program):
            heapq.heappush(waiting, (max(own[at] + delay for at, delay in program[len(own)].awaited), wave))
        elif (following := next(unstarted, None)) is not None:
            heapq.heappush(ready, following)
    return now
