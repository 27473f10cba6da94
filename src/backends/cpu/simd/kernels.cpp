#include "backends/cpu/simd/global_block.hpp"
#include "backends/cpu/simd/window_block.hpp"

namespace relume::cpu {

namespace simd = RELUME_SIMD_NAMESPACE;

extern const Kernels RELUME_SIMD_KERNELS{simd::panel_shape, sizeof(simd::Workspace), simd::run_window,
                                         sizeof(simd::GlobalTile), simd::run_global};

}  // namespace relume::cpu
