#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "model/tensors.hpp"

// DLSS-NR keeps its tensors, packed, in named records. Every container but our own holds these.
namespace relume {

struct Field {
  WeightShape shape;
  std::size_t offset;
};

struct RecordLayout {
  std::string name;  // "block<B>.layer<L>.layer", or "block<B>.layer0.blend_scale"
  int block;
  int layer;
  std::size_t bytes;
  std::vector<Field> fields;  // none in the records of a single half
};

// By block, then by layer, and the blend scale last: the order of a flat model.
std::vector<RecordLayout> record_layouts(const Topology& topology);
std::size_t flat_bytes(const Topology& topology);

// The contents of a topology's records, in that order and of those sizes. It owns nothing.
struct Records {
  Topology topology;
  std::vector<Bytes> contents;
};

Records split_flat(const Topology& topology, Bytes flat);
Model unpack_model(const Records& records);

// What the records hold besides the model: padding, and values that the network never reads.
std::vector<std::byte> unused_bytes(const Records& records);
std::size_t unused_byte_count(const Topology& topology);

// The flat model. With its unused bytes it is the very one that was unpacked; without, they are zero.
std::vector<std::byte> pack_model(const Model& model, Bytes unused = {});

// Adds the tensors of one record to its block's weights.
void unpack_record(const RecordLayout& layout, Bytes content, BlockWeights& weights);

}  // namespace relume
