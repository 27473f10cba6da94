#include "files/colour_space.hpp"

#include <algorithm>
#include <cmath>

namespace relume::files {
namespace {

constexpr std::pair<int, Primaries> numbered_primaries[] = {
    {1, bt709_primaries},
    {4, {0.67F, 0.33F, 0.21F, 0.71F, 0.14F, 0.08F, 0.31F, 0.316F}},          // NTSC of 1953
    {5, {0.64F, 0.33F, 0.29F, 0.6F, 0.15F, 0.06F, 0.3127F, 0.329F}},         // PAL
    {6, {0.63F, 0.34F, 0.31F, 0.595F, 0.155F, 0.07F, 0.3127F, 0.329F}},      // SMPTE C
    {7, {0.63F, 0.34F, 0.31F, 0.595F, 0.155F, 0.07F, 0.3127F, 0.329F}},      // the same
    {8, {0.681F, 0.319F, 0.243F, 0.692F, 0.145F, 0.049F, 0.31F, 0.316F}},    // film
    {9, {0.708F, 0.292F, 0.17F, 0.797F, 0.131F, 0.046F, 0.3127F, 0.329F}},   // BT.2020
    {10, {1, 0, 0, 1, 0, 0, 1.0F / 3, 1.0F / 3}},                            // XYZ
    {11, {0.68F, 0.32F, 0.265F, 0.69F, 0.15F, 0.06F, 0.314F, 0.351F}},       // DCI-P3
    {12, {0.68F, 0.32F, 0.265F, 0.69F, 0.15F, 0.06F, 0.3127F, 0.329F}},      // Display P3
    {22, {0.63F, 0.34F, 0.295F, 0.605F, 0.155F, 0.077F, 0.3127F, 0.329F}}};  // EBU 3213

constexpr std::pair<int, float> numbered_gammas[] = {{4, 2.2F}, {5, 2.8F}};

}  // namespace

bool are_close(const Primaries& first, const Primaries& second) {
  return std::ranges::equal(first, second, [](float p, float q) { return std::abs(p - q) < 0.002F; });
}

bool ColourSpace::is_srgb() const {
  return (transfer == Transfer::srgb || transfer == Transfer::bt709) && are_close(primaries, bt709_primaries);
}

ColourSpace colour_space_of(CodePoints codes) {
  ColourSpace space;
  for (const auto& [number, primaries] : numbered_primaries) {
    if (number == codes.primaries) space.primaries = primaries;
  }
  for (const Transfer transfer : {Transfer::bt709, Transfer::linear, Transfer::pq, Transfer::hlg}) {
    if (static_cast<int>(transfer) == codes.transfer) space.transfer = transfer;
  }
  // BT.601 and BT.2020 have the curve of BT.709.
  if (codes.transfer == 6 || codes.transfer == 14 || codes.transfer == 15) space.transfer = Transfer::bt709;
  for (const auto& [number, gamma] : numbered_gammas) {
    if (number == codes.transfer) space.transfer = Transfer::gamma, space.gamma = gamma;
  }
  return space;
}

std::optional<CodePoints> code_points_of(const ColourSpace& space) {
  int transfer = static_cast<int>(space.transfer);
  for (const auto& [number, gamma] : numbered_gammas) {
    if (space.transfer == Transfer::gamma && std::abs(space.gamma - gamma) < 0.01F) transfer = number;
  }
  if (transfer >= static_cast<int>(Transfer::gamma)) return std::nullopt;
  for (const auto& [number, primaries] : numbered_primaries) {
    if (are_close(primaries, space.primaries)) return CodePoints{number, transfer};
  }
  return std::nullopt;
}

}  // namespace relume::files
