#pragma once

#include "model/formats/binary.hpp"
#include "model/records.hpp"

// The content of the DLL's weights resource: its own size, then framed records up to the end.
namespace relume::formats {

bool is_blob(Bytes content);
Records read_blob(Bytes blob);

// Framed and ordered as in NVIDIA's DLL, so that the same records give the same bytes.
void write_blob(const Records& records, const Sink& sink);
std::size_t blob_bytes(const Topology& topology);

}  // namespace relume::formats
