// E4M3 without FP8. Halves hold every E4M3 value exactly, so operands are halves.

// Adding 192 times the value's power of two pushes all but three fraction bits out. Two fma would be shorter,
// but glslang ignores `precise` on those, and Mesa then cancels them.
f16vec2 round_to_e4m3(f16vec2 value) {
  const f16vec2 power = max(unpackFloat2x16(packFloat2x16(value) & 0x7C007C00u), f16vec2(1.0 / 64));
  const f16vec2 push = power * 192.0hf;
  precise f16vec2 rounded = (value + push) - push;
  return rounded;
}

Codes encode(Sums sums, bool may_overflow) {
  Codes codes;
  EACH_PAIR {
    f16vec2 value = f16vec2(sums.at[row][pair]);
    if (may_overflow) value = limit(value, f16vec2(-448), f16vec2(448));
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

uint from_two_bytes(uint bytes) {
  const uint high = (bytes << 8 & 0xFF00) | (bytes << 16 & 0xFF000000u);
  return packFloat2x16(unpackFloat2x16((high >> 1 & 0x3F803F80u) | (high & 0x80008000u)) * 256.0hf);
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
  EACH_PAIR codes.at[row][pair] = from_two_bytes(bytes.at[row][pair / 2] >> pair % 2 * 16);
  return codes;
}

Sums multiply_add(Halves left, Square right, Sums sums);
Sums multiply_add(Codes left, Square right, Sums sums) { return multiply_add(Halves(left.at), right, sums); }
