// The wave layer: tiles of 64 tokens, spread over the registers of a team. It has the layouts of
// gpu/wave/layout.hpp, so the same launcher packs the weights. docs/kernels.md describes them.
#include "wave/family.glsl"
#include "extensions.glsl"
#include "language.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int teams = 1;        // that work on one tile
layout(constant_id = 2) const int group_tiles = 1;  // in a workgroup
layout(constant_id = 3) const int shared_words = 1;
layout(constant_id = 8) const int input_teams = 1;  // that each take a share of a slice's inputs

#include "instructions.glsl"
#include "wave/tiles.glsl"
#include "wave/squares.glsl"
#if CODE_BYTES == 1
#include "wave/byte_codes.glsl"
#else
#include "wave/half_codes.glsl"
#endif
#if TOKEN_LANES == 1
#include "wave/plain.glsl"
#elif TOKEN_LANES == 4
#include "wave/nvidia.glsl"
#else
#include "wave/radeon.glsl"
#endif
#include "wave/elementwise.glsl"
#include "wave/scatter.glsl"

Sums product(Codes left, Square right) { return multiply_add(left, right, zeros()); }
