// E4M3 without FP8. Halves hold every E4M3 value exactly, so operands are halves.

// Adding 192 times the value's power of two pushes all but three fraction bits out. Mesa would cancel two fma,
// on which glslang ignores `precise`, so only a layer that the host marks as a whole can have them.
f16vec2 round_to_e4m3(f16vec2 value) {
  const f16vec2 power = max(unpackFloat2x16(packFloat2x16(value) & 0x7C007C00u), f16vec2(1.0 / 64));
  if (TOKEN_LANES == 4) return fma(power, f16vec2(-192), fma(power, f16vec2(192), value));
  const f16vec2 push = power * 192.0hf;
  precise f16vec2 rounded = (value + push) - push;
  return rounded;
}

Codes encode(Sums sums, bool may_be_above, bool may_be_below) {
  Codes codes;
  EACH_PAIR {
    f16vec2 value = f16vec2(sums.at[row][pair]);
    if (may_be_below) value = at_least(value, f16vec2(-448));
    if (may_be_above) value = at_most(value, f16vec2(448));
    codes.at[row][pair] = packFloat2x16(round_to_e4m3(value));
  }
  return codes;
}

Sums to_sums(Codes codes) {
  Sums sums;
  EACH_PAIR sums.at[row][pair] = Pair(unpackFloat2x16(codes.at[row][pair]));
  return sums;
}

// Divided by 256, an E4M3 value has its code in bits 15 and 13 to 7 of the half, subnormals included.
uint shrunk(uint halves) { return packFloat2x16(unpackFloat2x16(halves) * float16_t(1.0 / 256)); }
uint grown(uint halves) { return packFloat2x16(unpackFloat2x16(halves) * 256.0hf); }

// Between two pairs and a word of four codes.
#if TOKEN_LANES == 4
// Only these shaders read NVIDIA's maps. So the second pair's bits stay where they are, and the first's fill the gaps.
uint to_word(uint first, uint second) {
  return shrunk(second) | (shrunk(first) >> 7 & 0x007F007Fu) | (shrunk(first) >> 1 & 0x40004000u);
}

uvec2 from_word(uint word) {
  return uvec2(grown(((word & 0x007F007Fu) << 7) + ((word & 0x40004000u) << 1)), grown(word & 0xBF80BF80u));
}
#else
uint to_two_bytes(uint halves) {
  const uint high = shrunk(halves) << 1 | (shrunk(halves) & 0x80008000u);
  return (high >> 8 & 0xFF) | (high >> 16 & 0xFF00);
}

uint to_word(uint first, uint second) { return to_two_bytes(first) | to_two_bytes(second) << 16; }

// Adding a code's sign to it moves that up by one bit.
uvec2 from_word(uint word) {
  const f16vec2 even = unpackFloat2x16(grown((word & 0x00FF00FFu) + (word & 0x00800080u) << 7));
  const f16vec2 odd = unpackFloat2x16(grown((word >> 1 & 0x3F803F80u) | (word & 0x80008000u)));
  return uvec2(packFloat2x16(f16vec2(even.x, odd.x)), packFloat2x16(f16vec2(even.y, odd.y)));
}
#endif

Bytes to_bytes(Codes codes) {
  Bytes bytes;
  UNROLLED(row, rows)
    UNROLLED(word, run_byte_words) bytes.at[row][word] = to_word(codes.at[row][2 * word], codes.at[row][2 * word + 1]);
  return bytes;
}

Codes from_bytes(Bytes bytes) {
  Codes codes;
  UNROLLED(row, rows)
    UNROLLED(word, run_byte_words) {
      const uvec2 pairs = from_word(bytes.at[row][word]);
      codes.at[row][2 * word] = pairs.x;
      codes.at[row][2 * word + 1] = pairs.y;
    }
  return codes;
}

Sums multiply_add(Halves left, Square right, Sums sums);
Sums multiply_add(Codes left, Square right, Sums sums) { return multiply_add(Halves(left.at), right, sums); }
