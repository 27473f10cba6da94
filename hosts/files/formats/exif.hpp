#pragma once

#include "files/picture.hpp"

// EXIF is a TIFF file without pixels. It is copied as bytes and changed in place, because camera makers'
// notes hold offsets that a library which writes the block anew would break.
namespace relume::files {

// Turns and mirrors the pixels by an EXIF orientation, and makes the metadata say that they are upright.
Picture upright(Picture picture, int orientation);
Picture upright(Picture picture);  // as its EXIF asks; a damaged block asks nothing

// For formats that turn their pixels by a field of their own, which their EXIF only repeats.
void say_upright(Picture& picture);

// A block with the texts, camera data and place that a TIFF file has in its first directory. May be empty.
std::string exif_of_tiff(std::string_view file);

struct ExifField {
  int tag;
  std::string text;      // or
  std::uint32_t offset;  // of a further directory in the block
};

// The fields of that kind in a block.
std::vector<ExifField> main_fields_of(std::string_view exif);

}  // namespace relume::files
