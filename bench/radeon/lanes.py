"""Finds the instructions that may run with some of a wave's lanes switched off."""

from typing import NamedTuple

from .code_object import Instruction, Kernel


class Lanes(NamedTuple):
    narrowed: bool
    saved_in: frozenset[str]  # the registers that hold the lanes which the outermost branch switched off


ALL_ON = Lanes(narrowed=False, saved_in=frozenset())


def after(instruction: Instruction, lanes: Lanes) -> Lanes:
    """Clang saves EXEC in a scalar register before a branch, and ORs that register back in after it."""
    if instruction.name.startswith("v_cmpx"):
        return lanes._replace(narrowed=True)
    if not instruction.name.startswith("s_") or not instruction.name.endswith("_b32"):
        return lanes
    target, *sources = instruction.operands.split(", ")
    reads_saved = not lanes.saved_in.isdisjoint(sources)
    if target == "exec_lo":
        if instruction.name in ("s_or_b32", "s_mov_b32") and reads_saved:
            return ALL_ON
        if instruction.name == "s_and_not1_b32" and not lanes.narrowed:  # a loop collects the lanes that left
            return Lanes(narrowed=True, saved_in=frozenset(sources[1:]))
        return lanes._replace(narrowed=True)

    saves = "saveexec" in instruction.name
    copies_all = not lanes.narrowed and (saves or sources == ["exec_lo"])
    passes_on = reads_saved and instruction.name != "s_and_b32"  # which leaves only the lanes that go on
    saved_in = lanes.saved_in | {target} if passes_on or copies_all else lanes.saved_in - {target}
    return Lanes(lanes.narrowed or saves, saved_in)


def run_narrowed(kernel: Kernel) -> list[Instruction]:
    seen: set[tuple[int, Lanes]] = set()
    pending = [(0, ALL_ON)]
    successors = kernel.successors()
    while pending:
        index, lanes = pending.pop()
        if (index, lanes) not in seen:
            seen.add((index, lanes))
            lanes = after(kernel.instructions[index], lanes)
            pending += [(following, lanes) for following in successors[index]]
    return [
        kernel.instructions[index] for index in sorted({index for index, lanes in seen if lanes.narrowed})
    ]
