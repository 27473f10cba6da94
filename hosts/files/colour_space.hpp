#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

// What a picture's samples mean.
namespace relume::files {

// Numbered as in ITU-T H.273, where they have a number.
enum class Transfer {
  bt709 = 1,  // video's; shown, and so converted, like sRGB
  linear = 8,
  srgb = 13,
  pq = 16,
  hlg = 18,
  gamma = 256,
  profile,  // the ICC profile gives the curves and the primaries
};

// x and y of red, green, blue and white.
using Primaries = std::array<float, 8>;
inline constexpr Primaries bt709_primaries{0.64F, 0.33F, 0.3F, 0.6F, 0.15F, 0.06F, 0.3127F, 0.329F};

struct PngChunk {
  std::string name;
  std::string data;
};

struct ColourSpace {
  Transfer transfer = Transfer::srgb;
  float gamma = 1;  // for Transfer::gamma: light is the code to this power
  Primaries primaries = bt709_primaries;
  std::string icc_profile;           // for RGB. Beside another transfer, it is only for older programs
  std::vector<PngChunk> png_chunks;  // how a PNG said all this, with its mastering data

  [[nodiscard]] bool is_srgb() const;
  [[nodiscard]] bool is_hdr() const { return transfer == Transfer::pq || transfer == Transfer::hlg; }
};

bool are_close(const Primaries& first, const Primaries& second);

// A colour space in H.273's numbers, as PNG, AVIF and video have it.
struct CodePoints {
  int primaries;
  int transfer;
};

// A number that is unspecified or unknown counts as sRGB's.
ColourSpace colour_space_of(CodePoints codes);
std::optional<CodePoints> code_points_of(const ColourSpace& space);

}  // namespace relume::files
