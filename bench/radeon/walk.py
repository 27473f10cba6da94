"""Follows one wave through a kernel, to learn how often each instruction runs.

Loops and uniform branches depend only on the arguments, so it is enough to interpret a few scalar
instructions. Any other result is unknown. All lanes count as active, and a branch on an unknown is not taken.
"""

import operator
import re
from collections.abc import Callable, Iterator

from .code_object import Instruction, Kernel

ARGUMENTS_ADDRESS = 1 << 30  # only its low word counts
ALL_LANES = 0xFFFFFFFF
LONGEST_PATH = 1_000_000

ARITHMETIC: dict[str, Callable[[int, int], int]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "lshl": operator.lshift,
    "lshr": operator.rshift,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "and_not1": lambda left, right: left & ~right,
}
COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "eq": operator.eq,
    "lg": operator.ne,
    "ne": operator.ne,
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
}
WITHOUT_RESULT = re.compile(r"s_(wait|delay|clause|nop|barrier|set|sendmsg$|inst)|\w+_store|\w+_inv")


def _registers(operand: str) -> list[str]:
    if span := re.fullmatch(r"([sv])\[(\d+):(\d+)\]", operand):
        return [f"{span[1]}{number}" for number in range(int(span[2]), int(span[3]) + 1)]
    return [operand]


def _signed(value: int) -> int:
    return (value & ALL_LANES ^ 0x80000000) - 0x80000000


class _Wave:
    def __init__(self, arguments: bytes, registers: dict[str, int]) -> None:
        self.arguments = arguments
        self.words: dict[str, int | None] = {}
        for operand, value in registers.items():
            self.write(operand, value)

    def read(self, operand: str) -> int | None:
        if operand in ("exec_lo", "null"):
            return ALL_LANES if operand == "exec_lo" else 0
        if re.fullmatch(r"-?(\d+|0x[0-9a-f]+)", operand):
            return int(operand, 0) & ALL_LANES
        total = 0
        for place, name in enumerate(_registers(operand)):
            if (word := self.words.get(name)) is None:
                return None
            total |= word << 32 * place
        return total

    def write(self, operand: str, value: int | None) -> None:
        for place, name in enumerate(_registers(operand)):
            self.words[name] = None if value is None else value >> 32 * place & ALL_LANES

    def takes(self, branch: str) -> bool:
        if branch in ("s_branch", "s_cbranch_execnz", "s_cbranch_execz"):
            return branch != "s_cbranch_execz"
        value = self.read("scc" if "scc" in branch else "vcc_lo")
        return value is not None and (value != 0) == branch.endswith(("1", "nz"))

    def execute(self, instruction: Instruction) -> None:
        name = re.sub(r"_(co|nc|e32|e64)(?=_|$)", "", instruction.name)
        if WITHOUT_RESULT.match(name):
            return
        if name.startswith("v_dual"):
            for result in re.findall(r"(?:^|:: \w+ )(v\d+)", instruction.operands):
                self.write(result, None)
            return
        operands = instruction.operands.split(", ")
        if name.startswith(("s_cmp", "s_bitcmp")):
            operands.insert(0, "scc")
        elif name.startswith(("s_addk", "s_mulk")):
            operands.insert(0, operands[0])
        values = [self.read(operand) for operand in operands[1:]]
        known = [value for value in values if value is not None]
        result = self.result_of(name, known) if len(known) == len(values) else None
        self.write(operands[0], result)
        if re.match(r"s_(and|or|xor|lsh)", name):
            self.write("scc", None if result is None else int(result & ALL_LANES != 0))

    def result_of(self, name: str, values: list[int]) -> int | None:
        if name.startswith(("s_load_b", "s_load_dword")):
            offset = (sum(values) & ALL_LANES) - ARGUMENTS_ADDRESS
            inside = 0 <= offset < len(self.arguments)
            return int.from_bytes(self.arguments[offset:], "little") if inside else None
        if name.startswith(("s_movk", "s_addk", "s_mulk", "s_cmpk")) and name.endswith("i32"):
            values[-1] = (values[-1] ^ 0x8000) - 0x8000
        if name.startswith("s_mov"):
            return values[0]
        if name == "s_cselect_b32":
            condition = self.read("scc")
            return None if condition is None else values[0 if condition else 1]
        if name == "v_cndmask_b32" and values[2] in (0, ALL_LANES):
            return values[1 if values[2] else 0]
        if name.startswith("s_bitcmp"):
            return int(values[0] >> values[1] & 1 == int(name[8]))
        if compare := re.fullmatch(r"([sv])_cmpk?_(\w\w)_([iu])\d\d", name):
            holds = COMPARISONS[compare[2]](*(map(_signed, values) if compare[3] == "i" else values))
            return holds * (ALL_LANES if compare[1] == "v" else 1)
        arithmetic = re.fullmatch(r"s_(\w+?)k?_[biu](32|64)", name)
        if arithmetic and arithmetic[1] in ARITHMETIC:
            return ARITHMETIC[arithmetic[1]](*values)
        return None


def walk(kernel: Kernel, arguments: bytes, registers: dict[str, int] | None = None) -> Iterator[Instruction]:
    """`registers` are those that are known at the start, if not as HIP has them."""
    positions = kernel.positions()
    wave = _Wave(arguments, registers or {"s[0:1]": ARGUMENTS_ADDRESS})
    index = 0
    for _ in range(LONGEST_PATH):
        instruction = kernel.instructions[index]
        yield instruction
        index += 1
        if instruction.name == "s_endpgm":
            return
        if instruction.branch_target is None:
            wave.execute(instruction)
        elif wave.takes(instruction.name):
            index = positions[instruction.branch_target]
    raise ValueError(f"{kernel.name}: found no way to the end")
