"""The check must find faults that are put there, and the estimate must count trips and stalls."""

import dataclasses
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

from bench.radeon.check import faults_of
from bench.radeon.code_object import Instruction, Kernel, read_kernels
from bench.radeon.lanes import run_narrowed
from bench.radeon.stalls import cycles_with_stalls, stretches_of
from bench.radeon.walk import walk

SOURCE = """
#define KERNEL(name) extern "C" __attribute__((global, amdgpu_flat_work_group_size(256, 256))) \\
  void name(float* data, int count)
#define LANE __builtin_amdgcn_workitem_id_x()
#define SHARE __attribute__((shared)) float words[256]; words[LANE] = data[LANE]

KERNEL(frame_bare_barrier) {
  SHARE;
  __builtin_amdgcn_s_barrier();
  data[LANE] = words[255 - LANE];
}
KERNEL(frame_fenced_barrier) {
  SHARE;
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
  __builtin_amdgcn_s_barrier();
  data[LANE] = words[255 - LANE];
}
KERNEL(frame_scratch) {
  volatile float table[100];
  table[LANE % 100] = 1;
  data[LANE] = table[count];
}
KERNEL(no_products) {
  _Pragma("unroll 1") for (int trip = 0; trip < count; ++trip) data[LANE] = __builtin_amdgcn_rcpf(data[LANE]);
}
#ifdef __GFX11__
typedef _Float16 Halves __attribute__((ext_vector_type(16)));
typedef float Sums __attribute__((ext_vector_type(8)));
#define PRODUCT __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(((Halves*)data)[LANE], Halves(1), Sums(0))[0]
KERNEL(product_in_branch) {
  if (LANE < count) data[LANE] = PRODUCT;
}
KERNEL(product_in_uneven_loop) {
  _Pragma("unroll 1") for (int trip = 0; trip < LANE; ++trip) data[trip] = PRODUCT;
}
KERNEL(product_after_branches) {
  volatile float* marks = data;
  if (LANE < count) {
    if (marks[LANE] > 0) marks[0] = marks[1];
  } else {
    _Pragma("unroll 1") for (int trip = 0; trip < LANE; ++trip) marks[trip] = 0;
  }
  data[LANE] = PRODUCT;
}
#else
KERNEL(frame_overflow) { data[LANE] = __builtin_amdgcn_cvt_pk_fp8_f32(data[LANE], 0, 0, false); }
#endif
"""


def compile_for(architecture: str) -> dict[str, Kernel]:
    flags = ["-x", "hip", "-O3", "--offload-device-only", "--no-gpu-bundle-output", "-nogpulib", "-nogpuinc"]
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "faults.hip"), Path(folder, "faults.co")
        source.write_text(SOURCE)
        subprocess.run(
            ["clang++-22", *flags, f"--offload-arch={architecture}", source, "-o", output], check=True
        )
        return {kernel.name: kernel for kernel in read_kernels(output)}


def listing(*lines: str) -> list[Instruction]:
    return [Instruction(4 * index, *line.partition(" ")[::2]) for index, line in enumerate(lines)]


class Listings(unittest.TestCase):
    def test_waves_hide_each_others_loads(self) -> None:
        def cycles(lines: list[str], waves: int, resident: int) -> int:
            stretches = stretches_of(listing(*lines), lambda each: 10 * each.is_vector, 100)
            return cycles_with_stalls(stretches, waves, resident)

        for one_left, none_left in (
            ("s_waitcnt vmcnt(1)", "s_waitcnt vmcnt(0) lgkmcnt(0)"),
            ("s_wait_loadcnt_dscnt 0x100", "s_wait_loadcnt 0x0"),
        ):
            load = "global_load_b32"
            in_turn = [load, none_left, "v_add", load, none_left, "v_add"]
            assert cycles(in_turn, 1, 1) == 220
            assert cycles([load, load, one_left, "v_add", none_left, "v_add"], 1, 1) == 120
            assert cycles([load, "v_add", load, one_left, "v_add"], 1, 1) == 110
            assert cycles(in_turn, 2, 1) == 440
            assert cycles(in_turn, 2, 2) == 230

    def test_a_branch_may_narrow_the_lanes_in_three_steps(self) -> None:
        branch = ["s_mov_b32 s1, exec_lo", "s_and_b32 s2, s1, s9", "s_mov_b32 exec_lo, s2", "v_wmma_inside"]
        after = ["s_or_b32 exec_lo, exec_lo, s1", "v_wmma_after", "s_endpgm"]
        narrowed = run_narrowed(Kernel("", 0, 0, 0, 0, 0, listing(*branch, *after)))
        assert [each.name for each in narrowed if each.is_matrix] == ["v_wmma_inside"]


class Tools(unittest.TestCase):
    def check_on(self, architecture: str) -> dict[str, Kernel]:
        kernels = compile_for(architecture)

        def faults(kernel: Kernel) -> str:
            return "; ".join(faults_of(kernel, architecture))

        good = kernels["frame_fenced_barrier"]
        assert faults(good) == ""
        assert "does not wait for a store" in faults(kernels["frame_bare_barrier"])
        assert "bytes of scratch" in faults(kernels["frame_scratch"])
        assert "no v_wmma" in faults(kernels["no_products"])
        assert "97 VGPRs" in faults(dataclasses.replace(good, vgprs=97))
        assert "bytes of LDS" in faults(dataclasses.replace(good, lds_bytes=32769))

        for trips in (0, 1, 7):
            path = walk(kernels["no_products"], struct.pack("<Qi", 0, trips))
            assert sum(instruction.name.startswith("v_rcp") for instruction in path) == trips
        return kernels

    def test_rdna3(self) -> None:
        kernels = self.check_on("gfx1100")
        for name in ("product_in_branch", "product_in_uneven_loop"):
            assert "with lanes switched off" in "".join(faults_of(kernels[name], "gfx1100")), name
        assert list(faults_of(kernels["product_after_branches"], "gfx1100")) == []

    def test_rdna4(self) -> None:
        overflow = self.check_on("gfx1201")["frame_overflow"]
        assert list(faults_of(overflow, "gfx1201")) == ["a conversion to FP8 that does not saturate"]
