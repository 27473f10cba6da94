# shellcheck shell=bash
# Which chips a build has kernels for. Each function prints CMake's options. Sourced by scripts/common.sh.

# The compute capabilities that relume has kernels for, such as 89.
nvidia_chips() {
  { nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null || true; } | tr -d . |
    sed -nE '/^(8[0-9]|90|1[0-9]{2})$/p'
}

# The driver writes gfx1151 as 110501.
radeon_chips() {
  { cat /sys/class/kfd/kfd/topology/nodes/*/properties 2>/dev/null || true; } |
    sed -nE 's/^gfx_target_version (110[05]0[0-9]|12000[0-9])$/\1/p' | sed -E 's/^(..).(.).(.)$/gfx\1\2\3/'
}

# chip_options "CAPABILITY..." "RADEON_CHIP...": for those, and for the machine's own GPUs.
chip_options() {
  list() { tr ' ' '\n' | sed '/^$/d' | sort -u | paste -sd ';'; }
  echo "-DRELUME_CUDA_ARCHITECTURES=$({ echo "$1" && nvidia_chips; } | list)"
  echo "-DRELUME_HIP_ARCHITECTURES=$({ echo "$2" && radeon_chips; } | list)"
}

present_chips() { chip_options "" ""; }
one_chip_a_family() { chip_options "80 89 90" "gfx1100 gfx1201"; }
all_chips() { echo '-URELUME_*_ARCHITECTURES'; }
