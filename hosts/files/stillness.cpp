#include "files/stillness.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace relume::files {
namespace {

constexpr int block_side = 4;

// Each colour's mean over small blocks, which evens out some of a render's noise.
std::vector<float> blocks_of(const Picture& picture) {
  const auto [width, height] = picture.size();
  const std::size_t across = divide_up(width, block_side);
  std::vector<float> blocks(3 * across * divide_up(height, block_side)),
      row(4 * static_cast<std::size_t>(width));
  for (int y = 0; y < height; ++y) {
    load_row(picture, y, row);
    for (std::size_t at = 0; at < row.size(); ++at) {
      if (at % 4 == 3 || !std::isfinite(row[at])) continue;
      blocks[3 * (y / block_side * across + at / 4 / block_side) + at % 4] += std::max(row[at], 0.0F);
    }
  }
  return blocks;
}

// To take noise for motion does no harm: the search then finds that nothing moved.
bool differ(const std::vector<float>& before, const std::vector<float>& now) {
  const double mean = std::accumulate(now.begin(), now.end(), 0.0) / static_cast<double>(now.size());
  return !std::ranges::equal(before, now,
                             [&](float p, float q) { return std::abs(p - q) <= 0.01 * (p + q + mean); });
}

}  // namespace

bool StillnessCheck::is_contradicted(const Picture& picture, const Guide& motion, bool follows) {
  const bool still = std::ranges::all_of(motion.values, [](float value) { return value == 0; });
  if (!follows || !still) *this = {};
  if (!still || contradicted_) return contradicted_;
  std::vector<float> blocks = blocks_of(picture);
  contradicted_ = !blocks_.empty() && differ(blocks_, blocks);
  blocks_ = std::move(blocks);
  return contradicted_;
}

}  // namespace relume::files
