#include "backends/cpu/stages/spans.hpp"

#include <cstddef>
#include <type_traits>

namespace relume::cpu {
namespace {

// In this namespace the linker cannot take these copies for the plain ones.
// clang-format off
#include "frame/curves.hpp"
#include "frame/noise.hpp"
// clang-format on

using namespace relume::frame;

template <class Formula>
[[gnu::flatten]] void fill(Span& span, Formula formula) {
  for (int index = 0; index < span_pixels; ++index) {
    const Rgb result = formula(index, Rgb{span.r[index], span.g[index], span.b[index]});
    span.r[index] = result.r, span.g[index] = result.g, span.b[index] = result.b;
  }
}

template <Curve curve>
void tone_map_with(Span& span) {
  fill(span, [](int /*index*/, Rgb exposed) { return tone_map(curve, exposed); });
}

}  // namespace

void tone_map_span(int curve, Span& span) {
  switch (static_cast<Curve>(curve)) {
    case Curve::reinhard: return tone_map_with<Curve::reinhard>(span);
    case Curve::srgb: return tone_map_with<Curve::srgb>(span);
    case Curve::shoulder: return tone_map_with<Curve::shoulder>(span);
    case Curve::shoulder_max: return tone_map_with<Curve::shoulder_max>(span);
  }
}

void draw_noise(int left, int y, std::uint32_t frame, Span& span) {
  fill(span, [=](int index, Rgb /*old*/) { return noise(left + index, y, frame); });
}

}  // namespace relume::cpu
