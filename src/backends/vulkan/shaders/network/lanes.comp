#version 460
#extension GL_GOOGLE_include_directive : require
// Which elements of a matrix does each lane hold? Vulkan promises nothing, so the host asks before it trusts
// a layout. Each type and use is loaded from a table of its elements' own numbers.
#include "wave/family.glsl"
#include "extensions.glsl"
#include "language.glsl"
#include "instructions.glsl"

layout(local_size_x_id = 0) in;
layout(buffer_reference, buffer_reference_align = 16) readonly buffer Table { uvec4 pieces[]; };

// Rows of 16 values: halves, floats and bytes. The answer is [matrix][lane][17]: a count and the elements.
layout(push_constant) uniform Arguments {
  Table halves, floats, bytes;
  Address answer;
};

#define REPORT(index, Type, use, table, row_pieces, number)                               \
  {                                                                                       \
    Matrix(Type, use) matrix;                                                             \
    coopMatLoad(matrix, table.pieces, 0, row_pieces, gl_CooperativeMatrixLayoutRowMajor); \
    const Address own = answer + (index * 32 + gl_LocalInvocationIndex) * 17 * 4;         \
    store(own, uint(matrix.length()));                                                    \
    for (int element = 0; element < min(matrix.length(), 16); ++element)                  \
      store(own + 4 * (1 + element), uint(number(matrix[element])));                      \
  }

void main() {
#if REAL_BYTES == 2
  REPORT(0, Real, Accumulator, halves, 2, float)
#else
  REPORT(0, Real, Accumulator, floats, 4, float)
#endif
  REPORT(1, float16_t, A, halves, 2, float)
  REPORT(2, float16_t, B, halves, 2, float)
#if CODE_BYTES == 1
  REPORT(3, floate4m3_t, A, bytes, 1, floate4m3BitsToUintEXT)
  REPORT(4, floate4m3_t, B, bytes, 1, floate4m3BitsToUintEXT)
#endif
}
