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
uint to_two_bytes(uint halves) {
  const uint scaled = packFloat2x16(unpackFloat2x16(halves) * float16_t(1.0 / 256));
  const uint high = scaled << 1 | (scaled & 0x80008000u);
  return (high >> 8 & 0xFF) | (high >> 16 & 0xFF00);
}

// Of bytes 0 and 2. Adding a code's sign to it moves that up by one bit.
f16vec2 from_even_bytes(uint word) {
  return unpackFloat2x16((word & 0x00FF00FFu) + (word & 0x00800080u) << 7) * 256.0hf;
}

Bytes to_bytes(Codes codes) {
  Bytes bytes;
  UNROLLED(row, rows)
    UNROLLED(word, run_byte_words) {
      bytes.at[row][word] = to_two_bytes(codes.at[row][2 * word]) | to_two_bytes(codes.at[row][2 * word + 1]) << 16;
    }
  return bytes;
}

Codes from_bytes(Bytes bytes) {
  Codes codes;
  UNROLLED(row, rows)
    UNROLLED(word, run_byte_words) {
      const f16vec2 even = from_even_bytes(bytes.at[row][word]), odd = from_even_bytes(bytes.at[row][word] >> 8);
      UNROLLED(pair, 2) codes.at[row][2 * word + pair] = packFloat2x16(f16vec2(even[pair], odd[pair]));
    }
  return codes;
}

Sums multiply_add(Halves left, Square right, Sums sums);
Sums multiply_add(Codes left, Square right, Sums sums) { return multiply_add(Halves(left.at), right, sums); }
