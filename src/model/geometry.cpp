#include "model/geometry.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace relume {
namespace {

int halve(int side) { return round_up(divide_up(side, 2), 4); }

int alignment_of(int side) {
  int unit = halve(side) % 8 == 0 ? 1 : 2;
  for (int step = 0; step < global_level; ++step, side = halve(side)) {
    if (halve(side) < side) unit *= 2;
  }
  return unit;
}

// DLSS-NR's own rule. The field's size changes the result inside the picture, so it is no free choice.
Size deep_field(Size image) {
  constexpr int smallest_side = 320;
  const int unit_x = alignment_of(image.width);
  const int unit_y = alignment_of(image.height);
  Size field{std::max(smallest_side, round_up(image.width, unit_x)),
             std::max(smallest_side, round_up(image.height, unit_y))};
  if (field.width % (4 * unit_x) == 0 && field.height % (4 * unit_y) == 0) field.width += unit_x;
  return field;
}

Size shallow_field(Size image, int deepest_level) {
  const int unit = std::max(16, 4 << deepest_level);
  return {round_up(image.width, unit), round_up(image.height, unit)};
}

}  // namespace

Geometry make_geometry(const Topology& topology, Size image) {
  if (image.width < 1 || image.height < 1) {
    fail(Fault::invalid_argument, "a picture of {}x{} pixels is empty", image.width, image.height);
  }
  if (std::max(image.width, image.height) > largest_side || image.area() > largest_area) {
    fail(Fault::unsupported, "{}x{} pixels is past the limit of {} a side and {} in all", image.width,
         image.height, largest_side, largest_area);
  }
  const int deepest = topology.deepest_level();
  std::vector<Size> levels{deepest == global_level ? deep_field(image) : shallow_field(image, deepest)};
  for (int level = 0; level < deepest; ++level) {
    levels.push_back({halve(levels.back().width), halve(levels.back().height)});
  }
  return {image, levels};
}

}  // namespace relume
