#pragma once

#include "model/records.hpp"

// dlssnr_on_amd_weights.bin, which DLSS-NR-on-AMD's set-up tool writes: an index, then the records.
namespace relume::formats {

bool is_indexed(Bytes content);
Records read_indexed(Bytes content);

}  // namespace relume::formats
