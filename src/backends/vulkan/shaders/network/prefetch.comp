#version 460
#extension GL_GOOGLE_include_directive : require
// Brings the next launch's weights into the L2 cache, by reading a word of each piece that the cache fetches whole.
#include "language.glsl"

layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int thread_reads = 1;
layout(constant_id = 2) const uint piece_bytes = 4;

layout(push_constant, scalar) uniform Arguments {
  Address weights;
  uint bytes;
};

void main() {
  uint seen = 0;
  UNROLLED(turn, thread_reads) {
    const uint piece = (gl_WorkGroupID.x * thread_reads + turn) * gl_WorkGroupSize.x + gl_LocalInvocationIndex;
    seen |= load_fixed4(weights + min(piece * piece_bytes, bytes - 4));
  }
  // Weights come in whole words, so this never happens. But the compiler must keep the reads for it.
  if (bytes % 4 != 0) store(weights, seen);
}
