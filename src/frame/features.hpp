#pragma once

#include "frame/history.hpp"
#include "frame/supply.hpp"

namespace relume::frame {

// The field is larger than the picture. The picture is reflected into it, without repeating its edge.
RELUME_PORTABLE int mirror(int index, int count) {
  return index < count ? index : math::at_least(2 * count - 2 - index, 0);
}

// A proxy value as the network takes it.
RELUME_PORTABLE float centre(float proxy) {
  return math::round_to_half(math::round_to_half(proxy) - 0.5F) * 0.125F;
}

// Lanes 10 to 14.
struct ControlLanes {
  float style;
  float tone;
  float structure;
  float skin;
  float masked_structure;
};

// A pixel's sixteen halves, as two 16-byte stores.
struct Features {
  Texel low, high;
};

// Import, reprojection and noise in one kernel. Extent: the field.
struct FeatureStage {
  static constexpr const char* kernel = "frame_features";
  Source source;
  Map<Half4> shrunk;  // the proxy, if the network's picture is smaller than the caller's
  Size picture;       // the network's
  History history;
  Guide mask;
  ControlLanes controls;
  std::uint32_t frame_number;
  const Readings* readings;
  Map<Features> features;

  template <class Supply = DirectSupply>
  RELUME_PORTABLE void operator()(int field_x, int field_y, Supply&& supply = {}) const {
    const int x = mirror(field_x, picture.width);
    const int y = mirror(field_y, picture.height);
    const DepthKind depth_kind = readings->depth_kind;
    const Rgb proxy =
        shrunk ? Half4{shrunk(x, y)}.rgb() : supply.read(source, x, y, readings->exposure).proxy;
    const Recalled recalled =
        readings->cut != 0 ? Recalled{} : supply.recall_dilated(history, x, y, depth_kind);

    const Rgb random = supply.noise(field_x, field_y, frame_number);
    const Rgb now = each<centre>(proxy);
    const Rgb before = recalled.found ? each<centre>(recalled.colour) : now;
    const Rgb strength = mask ? saturate(mask.image.colour(mask.column(x), mask.row(y)).rgb) : grey(1);

    features(field_x, field_y) = {
        {lanes(random.r, random.g), lanes(random.b, 1), lanes(now.r, now.g), lanes(now.b, before.r)},
        {lanes(before.g, before.b), lanes(controls.style, controls.tone * strength.g),
         lanes(controls.structure * strength.b, controls.skin), lanes(controls.masked_structure, 0)}};
  }
};

}  // namespace relume::frame
