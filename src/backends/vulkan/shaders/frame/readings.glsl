const int depth_unknown = 0, depth_standard = 1, depth_inverted = 2, depth_linear = 3;

layout(buffer_reference, buffer_reference_align = 4, scalar) buffer Readings {
  float exposure;
  float encoded_mean;
  uint metered;
  uint settled;
  uint little_is_lit;
  int depth_kind;
  uint not_finite;
  uint cut;
};
