// E4M3 where the matrix instruction takes it as bytes.

Codes encode(Sums sums, bool may_be_above, bool may_be_below) {
  Codes codes;
  UNROLLED(row, rows)
    UNROLLED(word, run_code_words) {
      codes.at[row][word] =
          pack_e4m3(vec4(sums.at[row][2 * word], sums.at[row][2 * word + 1]), may_be_above || may_be_below);
    }
  return codes;
}

Sums to_sums(Codes codes) {
  Sums sums;
  UNROLLED(row, rows)
    UNROLLED(word, run_code_words) {
      const vec4 values = unpack_e4m3(codes.at[row][word]);
      sums.at[row][2 * word] = values.xy;
      sums.at[row][2 * word + 1] = values.zw;
    }
  return sums;
}

Bytes to_bytes(Codes codes) { return Bytes(codes.at); }
Codes from_bytes(Bytes bytes) { return Codes(bytes.at); }
