#pragma once

#include "files/video/planes.hpp"

// ffmpeg's pixel formats, by what ffprobe says of each and never by its name.
namespace relume::files {

// Nothing for an unknown name, and for frames that stay on a GPU. A palette counts as RGB with alpha.
std::optional<PixelLayout> layout_of(const std::string& pixel_format);

// The least planar layout that holds this one whole, and that can go through a pipe.
PixelLayout planar(PixelLayout layout);

// Of such a layout.
std::string name_of(const PixelLayout& layout);
std::string four_letter_code_of(const PixelLayout& layout);

}  // namespace relume::files
