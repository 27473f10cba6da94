#pragma once

#include "base/files.hpp"
#include "files/picture.hpp"

namespace relume::files {

Picture decode_jpeg(Bytes file);
std::vector<std::byte> encode_jpeg(const Picture& picture);  // of 8-bit samples; alpha is left out

}  // namespace relume::files
