"""Has Mesa's RADV compile the Vulkan shaders for Radeons that are not there, and reads its listings.

python3 -m bench.radeon.radv [--size 1920x1080]

It fails if a shader spills. The times are estimated as bench.radeon.estimate does for HIP. It needs a build
with the tests, and the driver that `scripts/mesa` fetches.
"""

import argparse
import json
import os
import re
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from .code_object import Instruction, Kernel
from .estimate import CARDS, Card, Cost, print_costs
from .walk import ARGUMENTS_ADDRESS, walk

LIBRARIES = Path(".deps/mesa/usr/lib/x86_64-linux-gnu").absolute()
SHIM_NAMES = {"gfx1201": "gfx1201", "gfx1100": "navi31", "gfx1030": "navi21"}
RX_6800_XT = Card("RX 6800 XT", "gfx1030", 144, 2.25, {}, vgprs=1024)


def compile_for(architecture: str, build: Path, size: str) -> subprocess.CompletedProcess[str]:
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "radv.json")
        driver = {"api_version": "1.4.0", "library_path": str(LIBRARIES / "libvulkan_radeon.so")}
        manifest.write_text(json.dumps({"file_format_version": "1.0.0", "ICD": driver}))
        variables = {
            "AMDGPU_GPU_ID": SHIM_NAMES[architecture],
            "RADV_DEBUG": "shaders,shaderstats,nocache",
            "VK_DRIVER_FILES": str(manifest),
            "XDG_CACHE_HOME": folder,
        }
        loader = [LIBRARIES / "ld-linux-x86-64.so.2", "--library-path", LIBRARIES]
        shim = ["--preload", LIBRARIES / "libamdgpu_noop_drm_shim.so"]
        command = [str(word) for word in (*loader, *shim, build / "bin" / "bench_radv", *size.split("x"))]
        return subprocess.run(command, env=os.environ | variables, check=True, capture_output=True, text=True)


def read_instructions(listing: str) -> list[Instruction]:
    lines: list[list[str]] = []
    labels = {}
    # The disassembler takes a packed instruction with a constant for two, and the second for anything.
    for line in re.sub(r"\(invalid instruction\).*\n.*", "v_unknown", listing).splitlines():
        if line.endswith(":"):
            labels[line[:-1]] = len(lines)
        elif words := line.partition(";")[0].split(maxsplit=1):
            lines.append([*words, ""])
    instructions = []
    for index, (name, operands, *_) in enumerate(lines):
        target = labels.get(operands.strip())
        text = operands.strip() if target is None else str((target - index - 1) & 0xFFFF)
        instructions.append(Instruction(4 * index, name, text))
    return instructions


def read_shader(name: str, text: str) -> Kernel:
    listing, _, statistics = text.partition("disasm:\n")[2].partition("*** SHADER STATS ***")
    numbers = {key: int(value) for key, value in re.findall(r"^([\w ]+): (\d+)$", statistics, re.MULTILINE)}
    spills = numbers["Spilled SGPRs"] + numbers["Spilled VGPRs"]
    instructions = read_instructions(listing)
    return Kernel(
        name, 0, numbers["VGPRs"], numbers["LDS size"], numbers["Scratch size"], spills, instructions
    )


def first_registers(kernel: Kernel, arguments: bytes) -> dict[str, int]:
    """RADV passes the arguments' address, and then the first words that the shader uses.

    Of those, only global_attention's count of tiles steers a branch.
    """
    tiles = {"s6": int.from_bytes(arguments[12:16], "little")} if kernel.name == "global_attention" else {}
    return {"s2": ARGUMENTS_ADDRESS} | tiles


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--build", type=Path, default=Path("build"))
    options = parser.parse_args()
    spilling = []
    for card in (*CARDS, RX_6800_XT):
        output = compile_for(card.architecture, options.build, options.size)
        parts = re.split(r"^shader (\w+)$", output.stderr, flags=re.MULTILINE)
        kernels = {name: read_shader(name, text) for name, text in zip(parts[1::2], parts[2::2], strict=True)}
        spilling += [
            f"{card.architecture} {each.name}"
            for each in kernels.values()
            if each.spills or each.scratch_bytes
        ]
        most = max(each.vgprs for each in kernels.values())
        print(f"{card.architecture}: {len(kernels)} shaders, at most {most} VGPRs")
        costs: dict[str, Cost] = defaultdict(Cost)
        for name, groups, threads, text in map(str.split, output.stdout.splitlines()):
            arguments = bytes.fromhex(text)
            path = list(walk(kernels[name], arguments, first_registers(kernels[name], arguments)))
            # Without matrices RADV takes waves of 64, whose instructions take two cycles: the same in all.
            costs[name].add_launch(card, kernels[name], path, int(groups), int(threads))
        print_costs(card, costs)
    if spilling:
        raise SystemExit("these spill: " + ", ".join(spilling))


if __name__ == "__main__":
    main()
