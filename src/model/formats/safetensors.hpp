#pragma once

#include "model/formats/binary.hpp"
#include "model/formats/stored.hpp"

// relume's own format. docs/models.md defines it; version 1 must stay readable for ever.
namespace relume::formats {

bool is_safetensors(Bytes content);
StoredModel read_safetensors(Bytes content);
void write_safetensors(const StoredModel& stored, const Sink& sink);

}  // namespace relume::formats
