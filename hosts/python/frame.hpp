#pragma once

#include <array>
#include <map>
#include <string>

#include "python/image.hpp"

namespace relume::python {

// One call's arguments, as relume/_pass.py has checked them. It keeps their arrays alive.
struct Frame {
  Array colour;
  std::map<std::string, Array> guides;  // packed; by the names of relume_frame's fields
  std::string encoding, depth_kind;
  float exposure, field_of_view;
  std::array<float, 2> motion_scale;
  bool history, reset, still;

  // In host memory. The result is the command line's for a file with these pixels.
  void run(api::Pass& pass, const HostArray& result) const;

  // On the device, with `colour` packed too. Returns false if the recorder must first be prepared.
  bool record(const api::Device& device, api::Recorder& recorder, const Array& result, std::uintptr_t stream,
              bool prepare) const;
};

}  // namespace relume::python
