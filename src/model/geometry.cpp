#include "model/geometry.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace relume {
namespace {

constexpr int smallest_side = 320;  // of a deep field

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

Geometry enclosing_geometry(const Topology& topology, Size largest) {
  Geometry geometry = make_geometry(topology, largest);
  if (topology.deepest_level() != global_level) return geometry;
  Size& field = geometry.levels.front();
  for (int side = 1; side <= std::max(largest.width, largest.height); ++side) {
    const int unit = alignment_of(side);
    const int aligned = std::max(smallest_side, round_up(side, unit));
    if (side <= largest.width)
      field.width = std::max(field.width, aligned + (aligned % (4 * unit) == 0 ? unit : 0));
    if (side <= largest.height) field.height = std::max(field.height, aligned);
  }
  for (std::size_t level = 1; level < geometry.levels.size(); ++level) {
    const Size finer = geometry.levels[level - 1];
    geometry.levels[level] = {halve(finer.width), halve(finer.height)};
  }
  return geometry;
}

}  // namespace relume
