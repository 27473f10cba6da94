// The instructions that the wave layer is made of. The tests have a second file of this name, which emulates them.

uint from_lane(uint value, uint lane_mask) { return subgroupShuffleXor(value, lane_mask); }
uint of_lane(uint value, uint lane) { return subgroupShuffle(value, lane); }

// Tells the compiler that all lanes have the same value.
uint same_in_wave(uint value) { return subgroupBroadcastFirst(value); }

#if MATRIX_SIDE > 0

#define Matrix(Type, use) coopmat<Type, gl_ScopeSubgroup, MATRIX_SIDE, MATRIX_SIDE, gl_MatrixUse##use>

// Matrices are filled element by element, which costs nothing: the elements are the registers.
#define ADD_PRODUCT(a, b, sums)                                     \
  Matrix(Real, Accumulator) c;                                      \
  UNROLLED(element, 8) c[element] = sums[element / 2][element % 2]; \
  c = coopMatMulAdd(a, b, c);                                       \
  UNROLLED(pair, 4) sums[pair] = Pair(c[2 * pair], c[2 * pair + 1]);

void multiply_halves(uvec4 left[OPERAND_PIECES], uvec4 right[OPERAND_PIECES], inout Pair sums[4]) {
  Matrix(float16_t, A) a;
  Matrix(float16_t, B) b;
  UNROLLED(element, 8 * OPERAND_PIECES) {
    a[element] = unpackFloat2x16(left[element / 8][element % 8 / 2])[element % 2];
    b[element] = unpackFloat2x16(right[element / 8][element % 8 / 2])[element % 2];
  }
  ADD_PRODUCT(a, b, sums)
}

#endif

#if CODE_BYTES == 1

fe4m3vec4 codes_in(uint word) { return uintBitsToFloate4m3EXT(unpack8(word)); }
vec4 unpack_e4m3(uint word) { return vec4(codes_in(word)); }

uint pack_e4m3(vec4 values, bool may_overflow) {
  fe4m3vec4 codes = fe4m3vec4(values);
  // No sum is infinite. Told that one may become NaN, RADV saturates by a mode bit and spares a clamp.
  if (may_overflow) saturatedConvertEXT(codes, mix(values, vec4(uintBitsToFloat(0x7FC00000u)), isinf(values)));
  return pack32(floate4m3BitsToUintEXT(codes));
}

void multiply_bytes(uvec2 left, uvec2 right, inout Pair sums[4]) {
  Matrix(floate4m3_t, A) a;
  Matrix(floate4m3_t, B) b;
  UNROLLED(element, 8) {
    a[element] = codes_in(left[element / 4])[element % 4];
    b[element] = codes_in(right[element / 4])[element % 4];
  }
  ADD_PRODUCT(a, b, sums)
}

#endif
