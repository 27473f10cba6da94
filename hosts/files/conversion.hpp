#pragma once

#include "files/picture.hpp"

// From one colour space and kind of sample to another.
namespace relume::files {

// What becomes of light that a display-coded picture cannot hold.
enum class View {
  standard,  // clipped at 1
  filmic,    // rolled off from 0.5 up
};

// Integers stay in their colour space as integers. Every other way is in_standard_colours().
Picture converted(const Picture& picture, Samples samples, View view = View::standard);

// With the primaries of BT.709: as sRGB for integer samples, and as linear light for floats.
Picture in_standard_colours(const Picture& picture, Samples samples, View view = View::standard);

// For readers. `samples` is changed in place, and each takes a profile that may be empty or damaged.
void grey_to_srgb(Picture& samples, std::string_view icc_profile);
void ink_to_srgb(Picture& samples, std::string_view icc_profile);  // from C, M, Y and K, with 0 for no ink

void premultiply(std::span<float> rgba);
void unpremultiply(std::span<float> rgba);

}  // namespace relume::files
