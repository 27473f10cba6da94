#pragma once

#include "model/formats/binary.hpp"
#include "model/formats/stored.hpp"

// nvngx_dlssnr.dll, read as data. Its hash, signature and version decide nothing.
namespace relume::formats {

StoredModel read_dll(Bytes content, NetworkChoice choice);

// A fixture: the least that a PE file needs to carry the weights resource. It holds no code.
void write_dll(const Records& records, const Sink& sink);

}  // namespace relume::formats
