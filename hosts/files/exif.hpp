#pragma once

#include <span>

#include "files/picture.hpp"

namespace relume::files {

// Turns and mirrors a picture as its EXIF block (from the byte-order mark on) asks. A damaged block asks
// nothing.
Picture upright(Picture picture, std::span<const unsigned char> exif);

}  // namespace relume::files
