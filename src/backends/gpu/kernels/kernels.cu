// Every kernel. This file is compiled once for each architecture, with RELUME_FAMILY naming the wave layer.
#include "backends/gpu/kernels/dense_block.hpp"
#include "backends/gpu/kernels/flags.hpp"
#include "backends/gpu/kernels/frame.hpp"
#include "backends/gpu/kernels/global_block.hpp"
#include "backends/gpu/kernels/grouped_block.hpp"
#include "backends/gpu/kernels/project.hpp"
#include "backends/gpu/kernels/split_block.hpp"
