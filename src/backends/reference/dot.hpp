#pragma once

#include "backends/reference/map.hpp"

// Matrix products as the FP8 and FP16 tensor cores of NVIDIA's Ada generation form them, with half
// accumulators. `matrix` is row-major, with a row for each channel of `x`.
namespace relume::reference {

// start + x * matrix, in steps of 16 products. `start` also says how many columns the matrix has: a
// multiple of 32.
Halves dot(const Codes& x, const E4m3* matrix, Halves start);

// The same, with the inputs cut into runs of `length` that are summed apart and then added in order.
Halves dot_in_parts(const Codes& x, const E4m3* matrix, Halves start, int length);

// With halves for operands, in steps of 8 products, and any number of columns.
Halves dot(const Halves& x, const Half* matrix, const Halves& start);

}  // namespace relume::reference
