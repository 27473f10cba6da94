"""Reads a Radeon code object's kernels, with their metadata and instructions, through LLVM's tools."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

INSTRUCTION = re.compile(r"\s+(\w+) ?(.*?)\s*// ([0-9A-F]+):")
METADATA_FIELD = re.compile(r"^  [ -] \.(\w+): +(\S+)$", re.MULTILINE)
PADDING = ("s_code_end", "s_nop")


@dataclass(frozen=True)
class Instruction:
    address: int
    name: str
    operands: str

    @property
    def is_matrix(self) -> bool:
        return self.name.startswith("v_wmma")

    @property
    def is_vector(self) -> bool:
        """A dual-issue pair counts as one."""
        return self.name.startswith("v_") and not self.is_matrix

    @property
    def branch_target(self) -> int | None:
        if self.name != "s_branch" and not self.name.startswith("s_cbranch"):
            return None
        words = int(self.operands)
        return self.address + 4 + 4 * (words - 0x10000 if words >= 0x8000 else words)


@dataclass(frozen=True)
class Kernel:
    name: str
    threads: int
    vgprs: int
    lds_bytes: int
    scratch_bytes: int
    spills: int
    instructions: list[Instruction]

    def positions(self) -> dict[int, int]:
        """Each instruction's index, by its address."""
        return {instruction.address: index for index, instruction in enumerate(self.instructions)}

    def successors(self) -> list[list[int]]:
        """For each instruction, the indices of those that may run next."""
        positions = self.positions()
        result = []
        for index, instruction in enumerate(self.instructions):
            following = [] if instruction.name in ("s_branch", "s_endpgm") else [index + 1]
            if instruction.branch_target is not None:
                following.append(positions[instruction.branch_target])
            result.append(following)
        return result


def _output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _disassemble(path: Path) -> dict[str, list[Instruction]]:
    parts = re.split(r"^[0-9a-f]+ <(\w+)>:$", _output_of("llvm-objdump-22", "-d", path), flags=re.MULTILINE)
    code = {}
    for name, text in zip(parts[1::2], parts[2::2], strict=True):
        matches = (INSTRUCTION.match(line) for line in text.splitlines())
        instructions = [Instruction(int(match[3], 16), match[1], match[2]) for match in matches if match]
        while instructions[-1].name in PADDING:
            instructions.pop()
        code[name] = instructions
    return code


def read_kernels(path: Path) -> list[Kernel]:
    code = _disassemble(path)
    kernels = []
    for text in _output_of("llvm-readelf-22", "--notes", path).split("  - .args:")[1:]:
        fields = dict(METADATA_FIELD.findall(text))
        kernels.append(
            Kernel(
                name=fields["name"],
                threads=int(fields["max_flat_workgroup_size"]),
                vgprs=int(fields["vgpr_count"]),
                lds_bytes=int(fields["group_segment_fixed_size"]),
                scratch_bytes=int(fields["private_segment_fixed_size"]),
                spills=int(fields["vgpr_spill_count"]) + int(fields["sgpr_spill_count"]),
                instructions=code[fields["name"]],
            )
        )
    return kernels
