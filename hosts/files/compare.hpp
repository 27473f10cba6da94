#pragma once

#include <filesystem>

#include "files/picture.hpp"

namespace relume::files {

// Over R, G and B, on a scale where white is 1.
struct Difference {
  double psnr;  // in dB; infinite for equal pictures
  double ssim;  // with an 11x11 Gaussian window of sigma 1.5, cut down for pictures smaller than that
  double max_error;
};

// Two linear pictures are compared as stored. A linear one against a display-coded one is converted first.
Difference compare(const Picture& first, const Picture& second);
Difference compare_files(const std::filesystem::path& first, const std::filesystem::path& second);

}  // namespace relume::files
