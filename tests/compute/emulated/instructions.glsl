// A GPU's instructions, made of plain arithmetic. Lavapipe has no subgroups of 32, so lanes meet in shared memory.
// The layouts are written from the drivers' own, apart from the wave layers that rely on them. CHIP_nvidia,
// CHIP_rdna3 or CHIP_rdna4 chooses one.

shared uint wires[512];
shared float wired_a[16][16][16], wired_b[16][16][16];  // for each wave

uint of_lane(uint value, uint lane) {
  barrier();
  wires[gl_LocalInvocationIndex] = value;
  barrier();
  return wires[gl_LocalInvocationIndex / 32 * 32 + lane];
}

uint from_lane(uint value, uint lane_mask) { return of_lane(value, gl_LocalInvocationIndex % 32 ^ lane_mask); }

uint same_in_wave(uint value) { return value; }

#define chip_lane (gl_LocalInvocationIndex % 32)
#define chip_wave (gl_LocalInvocationIndex / 32)

// An operand's element as (row of A or column of B, input), and a sum's as (row, column).
#if defined(CHIP_nvidia)
uvec2 operand_place(uint element) {
  return uvec2(chip_lane / 4 + element / 4 * 8, chip_lane % 4 * 2 + element % 2 + element / 2 % 2 * 8);
}
uvec2 sum_place(uint element) { return operand_place(element); }
#elif defined(CHIP_rdna3)
uvec2 operand_place(uint element) { return uvec2(chip_lane % 16, element); }
uvec2 sum_place(uint element) { return uvec2(2 * element + chip_lane / 16, chip_lane % 16); }
#else
uvec2 operand_place(uint element) { return uvec2(chip_lane % 16, chip_lane / 16 * 8 + element); }
uvec2 sum_place(uint element) { return uvec2(chip_lane / 16 * 8 + element, chip_lane % 16); }
#endif

void wire(uint element, float a, float b) {
  const uvec2 place = operand_place(element);
  wired_a[chip_wave][place.x][place.y] = a;
  wired_b[chip_wave][place.x][place.y] = b;
}

// The loops stay rolled, or lavapipe takes minutes to compile them. The sums go round to meet their turn.
void add_wired_product(inout Pair sums[4]) {
  ROLLED(element, 8) {
    const uvec2 place = sum_place(element);
    float sum = sums[0].x;
    ROLLED(index, 16) sum += wired_a[chip_wave][place.x][index] * wired_b[chip_wave][place.y][index];
    UNROLLED(pair, 4) sums[pair] = Pair(sums[pair].y, pair < 3 ? sums[(pair + 1) % 4].x : Real(sum));
  }
}

void multiply_halves(uvec4 left[OPERAND_PIECES], uvec4 right[OPERAND_PIECES], inout Pair sums[4]) {
  barrier();
  ROLLED(element, 8 * OPERAND_PIECES) {
    const uint piece = OPERAND_PIECES == 1 ? 0 : element / 8, word = element % 8 / 2, shift = element % 2 * 16;
    wire(element, unpackHalf2x16(left[piece][word] >> shift).x, unpackHalf2x16(right[piece][word] >> shift).x);
  }
  barrier();
  add_wired_product(sums);
}

#if CODE_BYTES == 1

vec4 unpack_e4m3(uint word) {
  const uvec4 codes = uvec4(word) >> uvec4(0, 8, 16, 24), magnitudes = codes & 0x7F;
  const vec4 values =
      mix(uintBitsToFloat(magnitudes + (120 << 3) << 20), vec4(magnitudes) / 512, lessThan(magnitudes, uvec4(8)));
  const vec4 with_nan = mix(values, uintBitsToFloat(uvec4(0x7FC00000)), equal(magnitudes, uvec4(0x7F)));
  return uintBitsToFloat(floatBitsToUint(with_nan) | (codes & 0x80) << 24);
}

// As on the chip, a value past the range becomes NaN unless the conversion saturates.
uint pack_e4m3(vec4 values, bool may_overflow) {
  const vec4 sizes = may_overflow ? min(abs(values), 448) : abs(values);
  const uvec4 bits = floatBitsToUint(sizes);
  const uvec4 normal = min(bits - (120u << 23) + 0x7FFFF + (bits >> 20 & 1) >> 20, 0x7F);
  const uvec4 codes = mix(normal, uvec4(roundEven(sizes * 512)), lessThan(sizes, vec4(1.0 / 64))) |
                      floatBitsToUint(values) >> 24 & 0x80;
  return codes.x | codes.y << 8 | codes.z << 16 | codes.w << 24;
}

void multiply_bytes(uvec2 left, uvec2 right, inout Pair sums[4]) {
  barrier();
  ROLLED(element, 8) {
    const uint shift = element % 4 * 8;
    wire(element, unpack_e4m3(left[element / 4] >> shift).x, unpack_e4m3(right[element / 4] >> shift).x);
  }
  barrier();
  add_wired_product(sums);
}

#endif
