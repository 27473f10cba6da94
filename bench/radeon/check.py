"""Checks Radeon code objects for faults that no emulation of the source can show, and lists their kernels.

python3 -m bench.radeon.check build/kernels/gfx*.co
"""

import argparse
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from .code_object import Instruction, Kernel, read_kernels
from .lanes import run_narrowed

MOST_LDS_BYTES = 65536


def is_network(kernel: Kernel) -> bool:
    return not kernel.name.startswith("frame_") and not kernel.name.endswith("_flag")


def most_vgprs(kernel: Kernel, architecture: str) -> int:
    """On the large chips a SIMD holds 16 waves of 96 registers, 8 of 192, or 6 of 240."""
    if not is_network(kernel):
        return 96
    holds_wide_operands = architecture.startswith("gfx11") and not kernel.name.startswith(
        ("dense", "grouped")
    )
    return 240 if holds_wide_operands else 192


def most_lds_bytes(kernel: Kernel) -> int:
    """With 4 KiB a wave, LDS allows as many waves as 192 registers do."""
    return min(MOST_LDS_BYTES, kernel.threads // 32 * 4096)


def reachable(kernel: Kernel, starts: list[int], stops: Callable[[Instruction], bool]) -> list[Instruction]:
    """The instructions on any path from the starts that does not pass one of the stops."""
    successors = kernel.successors()
    seen = set()
    pending = list(starts)
    while pending:
        index = pending.pop()
        if index not in seen and not stops(kernel.instructions[index]):
            seen.add(index)
            pending += successors[index]
    return [kernel.instructions[index] for index in sorted(seen)]


def waits_for_lds(instruction: Instruction) -> bool:
    if instruction.name == "s_waitcnt":
        return "lgkmcnt(0)" in instruction.operands
    return bool(re.fullmatch(r"s_wait_\w*dscnt", instruction.name)) and int(instruction.operands, 0) & 63 == 0


def sets_saturation(instruction: Instruction) -> bool:
    return instruction.name.startswith("s_setreg") and instruction.operands.endswith("MODE, 23, 1), 1")


def faults_of(kernel: Kernel, architecture: str) -> Iterator[str]:
    if kernel.scratch_bytes or kernel.spills:
        yield f"{kernel.scratch_bytes} bytes of scratch and {kernel.spills} spills"
    if kernel.vgprs > most_vgprs(kernel, architecture):
        yield f"{kernel.vgprs} VGPRs, over the budget of {most_vgprs(kernel, architecture)}"
    if kernel.lds_bytes > most_lds_bytes(kernel):
        yield f"{kernel.lds_bytes} bytes of LDS, over the budget of {most_lds_bytes(kernel)}"

    wmma = "v_wmma_f32_16x16x16_" + ("fp8_fp8" if architecture.startswith("gfx12") else "f16")
    if is_network(kernel) and all(instruction.name != wmma for instruction in kernel.instructions):
        yield f"no {wmma}"
    # A product reads every lane's operands, also those that a switched-off lane never wrote.
    if narrowed := [each for each in run_narrowed(kernel) if each.is_matrix]:
        yield f"{len(narrowed)} WMMAs may run with lanes switched off, the first at {narrowed[0].address:#x}"

    stores = [index for index, each in enumerate(kernel.instructions) if each.name.startswith("ds_store")]
    for instruction in reachable(kernel, stores, waits_for_lds):
        if instruction.name in ("s_barrier", "s_barrier_signal"):
            yield f"the barrier at {instruction.address:#x} does not wait for a store to LDS"
    if any(each.name == "v_cvt_pk_fp8_f32" for each in reachable(kernel, [0], sets_saturation)):
        yield "a conversion to FP8 that does not saturate"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("objects", nargs="+", type=Path, help="named after their chips, as gfx1201.co")
    faults = []
    for path in parser.parse_args().objects:
        kernels = read_kernels(path)
        print(f"{path.stem:26} threads  VGPRs    LDS")
        for kernel in kernels:
            print(f"  {kernel.name:24} {kernel.threads:7} {kernel.vgprs:6} {kernel.lds_bytes:6}")
            faults += [f"{path.stem}: {kernel.name}: {fault}" for fault in faults_of(kernel, path.stem)]
        if not kernels:
            faults.append(f"{path.stem}: no kernels")
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
