#pragma once

#include <functional>

#include "files/console.hpp"
#include "files/enhancer.hpp"
#include "files/video/planes.hpp"

namespace relume::files {

// Takes frames through the pass. While one is on the device, the next waits in the pass's queue, a later one
// is read and an earlier one is written. No result waits for a later frame.
struct Pump {
  struct Item {
    Picture picture;
    VideoFrame frame;       // that the picture was made of, if any
    Picture original;       // a copy of the picture, for a writer that wants one
    bool is_wanted = true;  // else it only builds up the history
  };

  std::function<std::optional<Item>()> read;
  std::function<void(Item)> write;  // with the result as its picture
  bool by_fields = false;

  void run(Enhancer& enhancer, Progress progress) const;
};

}  // namespace relume::files
