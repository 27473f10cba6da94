#pragma once

#include <cstdint>

// Formulas of src/frame on neighbouring pixels of a row, a pixel to a lane.
namespace relume::cpu {

inline constexpr int span_pixels = 32;

struct alignas(32) Span {
  float r[span_pixels], g[span_pixels], b[span_pixels];
};

// From exposed light to the proxy. `curve` is a frame::Curve.
void tone_map_span(int curve, Span& span);

void draw_noise(int left, int y, std::uint32_t frame, Span& span);

}  // namespace relume::cpu
