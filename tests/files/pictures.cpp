#include "pictures.hpp"

#include <cmath>

namespace relume::test {

files::Picture scene(Size size, files::Samples samples, bool alpha, int seed) {
  files::Picture picture(size, samples);
  picture.has_alpha = alpha;
  for (int y = 0; y < size.height; ++y) {
    std::vector<float> row;
    for (int x = 0; x < size.width; ++x) {
      for (int lane = 0; lane < 3; ++lane) {
        row.push_back(
            static_cast<float>(0.45 + 0.25 * std::sin(0.11 * x + 2 * lane + seed) + 0.1 * std::cos(0.3 * y)));
      }
      row.push_back(alpha ? static_cast<float>((x + y) % 5) / 4 : 1);
    }
    files::store_row(row, picture, y);
  }
  return picture;
}

std::vector<float> values_of(const files::Picture& picture) {
  const std::size_t row = 4 * static_cast<std::size_t>(picture.size().width);
  std::vector<float> values(4 * picture.size().area());
  for (int y = 0; y < picture.size().height; ++y) files::load_row(picture, y, {&values[y * row], row});
  return values;
}

}  // namespace relume::test
