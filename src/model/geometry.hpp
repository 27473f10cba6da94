#pragma once

#include <vector>

#include "base/size.hpp"
#include "model/topology.hpp"

namespace relume {

// The grids that a picture is processed on. It lies in the top left corner of level 0, the field.
struct Geometry {
  Size image;
  std::vector<Size> levels;

  [[nodiscard]] Size field() const { return levels.front(); }
};

// Fails if the picture is empty or past the limits of base/size.hpp.
Geometry make_geometry(const Topology& topology, Size image);

// Grids that hold those of every picture up to that size. A smaller picture can have a larger field.
Geometry enclosing_geometry(const Topology& topology, Size largest);

}  // namespace relume
