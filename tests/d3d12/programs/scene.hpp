// What the test game draws and saves, and the tests read back.
#pragma once

#include <cmath>

#include "frame/image.hpp"

namespace relume::test {

inline constexpr int pan = 2;  // pixels a frame
inline constexpr float motion_texel = 0.5F;
inline constexpr float scene_depth = 0.25F;
inline constexpr float scene_exposure = 3;  // over a pre-exposure of 2

inline frame::Rgb scene_colour(int x, int y, int number) {
  const auto wave = [&](float across, float down) {
    return 0.5F + 0.45F * std::sin(across * (x + pan * number) + down * y);
  };
  return {wave(0.2F, 0.05F), wave(0.11F, -0.17F), wave(0.03F, 0.3F)};
}

// A format that the proxy does not know for colour holds RGBA8 bits.
inline frame::Format format_of(int dxgi) {
  using enum frame::Format;
  switch (dxgi) {
    case 1:
    case 2: return rgba32f;
    case 9:
    case 10: return rgba16f;
    case 11: return rgba16;
    case 23:
    case 24: return rgb10a2;
    case 26: return r11g11b10f;
    case 67: return r9g9b9e5;
    case 87: return bgra8;
    default: return rgba8;
  }
}

// frameN.bin: this, the pixels that came out, and those that come out without the pass.
struct SavedFrame {
  Size size;
  int dxgi_format;
  int milliseconds;  // from submission until the queue was done
};

}  // namespace relume::test
