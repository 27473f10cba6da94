// Every kernel. This file is compiled once for each architecture, with RELUME_FAMILY naming the wave layer.
#if __has_include("backends/gpu/wave/wave.hpp")
#include "backends/gpu/kernels/flags.hpp"
#include "backends/gpu/kernels/frame.hpp"
#endif
