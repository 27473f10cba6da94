#pragma once

#include "base/files.hpp"
#include "files/picture.hpp"

namespace relume::files {

Picture decode_png(Bytes file);
std::vector<std::byte> encode_png(const Picture& picture);  // of 8- or 16-bit samples

}  // namespace relume::files
