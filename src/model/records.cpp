#include "model/records.hpp"

#include <algorithm>
#include <cstring>
#include <initializer_list>

#include "base/error.hpp"
#include "model/packing.hpp"

namespace relume {
namespace {

constexpr std::size_t pad_bytes = 16;

// Lays a block's tensors end to end, in one record after another.
class LayoutBuilder {
 public:
  LayoutBuilder(const Block& block, std::vector<RecordLayout>& records)
      : block_(block.number), shapes_(weight_shapes(block)), records_(records) {}

  void begin_record() {
    records_.push_back({fmt::format("block{}.layer{}.layer", block_, layers_), block_, layers_, 0});
    ++layers_;
  }

  // Skips the roles that the block lacks.
  void add(std::initializer_list<Role> roles) {
    RecordLayout& record = records_.back();
    for (const Role role : roles) {
      const auto shape = std::ranges::find(shapes_, role, &WeightShape::role);
      if (shape == shapes_.end()) continue;
      record.fields.push_back({*shape, record.bytes});
      record.bytes += round_up(stored_shape(*shape).bytes(), pad_bytes);
    }
  }

  void add_record(std::initializer_list<Role> roles) {
    begin_record();
    add(roles);
  }

  void pad(std::size_t bytes = pad_bytes) { records_.back().bytes += bytes; }

 private:
  int block_;
  int layers_ = 0;
  std::vector<WeightShape> shapes_;
  std::vector<RecordLayout>& records_;
};

// The pads follow no rule of alignment: they are where DLSS-NR has them.
void lay_out_narrow_block(const Block& block, LayoutBuilder& layout) {
  const bool dense = block.kind == BlockKind::dense;
  const bool wide_merge = !dense && block.entry == Entry::merge;
  layout.add_record({Role::expand, Role::contract, Role::combine, Role::up});
  if (!wide_merge) layout.pad();
  layout.add({Role::lift, Role::ffn_gain});
  if (!wide_merge && block.entry != Entry::last_merge) layout.pad();
  layout.add({Role::up_gain, Role::skip_gain, Role::qkv, Role::bias, Role::tau, Role::output,
              Role::attention_gain, Role::down});
  if (dense || block.exit != Exit::down) layout.pad();
  layout.add({Role::head});
}

void lay_out_split_block(const Block& block, LayoutBuilder& layout) {
  layout.add_record({Role::mix, Role::expand, Role::contract});
  layout.add_record({Role::combine, Role::ffn_gain});
  layout.add_record({Role::qkv, Role::bias, Role::tau});
  layout.add_record({Role::output, Role::attention_gain});
  if (block.exit == Exit::down) {
    layout.add_record({Role::down});
    layout.pad();
  }
}

void lay_out_global_block(LayoutBuilder& layout) {
  layout.add_record({Role::expand});
  layout.pad();
  layout.add_record({Role::contract, Role::ffn_gain});
  layout.add_record({Role::tau, Role::qkv});
  layout.begin_record();
  layout.pad(sizeof(Half));
  layout.add_record({Role::output, Role::attention_gain});
}

// Calls visit(record, offset) for each byte that belongs to no value of the model, in rising order.
template <class Visitor>
void for_each_unused_byte(const std::vector<RecordLayout>& layouts, const Visitor& visit) {
  for (std::size_t record = 0; record + 1 < layouts.size(); ++record) {  // all but the blend scale
    std::size_t offset = 0;
    const auto skip = [&](std::size_t start, std::size_t bytes) {
      while (offset < start) visit(record, offset++);
      offset += bytes;
    };
    for (const auto& [shape, start] : layouts[record].fields) {
      const std::size_t stored_bytes = stored_shape(shape).bytes();
      if (stored_bytes == shape.bytes()) {
        skip(start, stored_bytes);
        continue;
      }
      std::vector<std::byte> used(stored_bytes);
      pack(shape, std::vector(shape.bytes(), std::byte{1}), used);
      for (std::size_t index = 0; index < stored_bytes; ++index) {
        if (used[index] != std::byte{0}) skip(start + index, 1);
      }
    }
    skip(layouts[record].bytes, 0);
  }
}

template <class Byte>
std::vector<std::span<Byte>> split(const std::vector<RecordLayout>& layouts, std::span<Byte> flat) {
  std::vector<std::span<Byte>> contents;
  for (const RecordLayout& layout : layouts) {
    contents.push_back(flat.first(layout.bytes));
    flat = flat.subspan(layout.bytes);
  }
  return contents;
}

}  // namespace

std::vector<RecordLayout> record_layouts(const Topology& topology) {
  std::vector<RecordLayout> records;
  for (const Block& block : topology.blocks()) {
    LayoutBuilder layout(block, records);
    switch (block.kind) {
      case BlockKind::dense:
      case BlockKind::grouped: lay_out_narrow_block(block, layout); break;
      case BlockKind::split: lay_out_split_block(block, layout); break;
      case BlockKind::global: lay_out_global_block(layout); break;
      case BlockKind::merge_only: layout.add_record({Role::up, Role::skip_gain}); break;
    }
  }
  const int last = records.back().block;
  records.push_back({fmt::format("block{}.layer0.blend_scale", last), last, 0, sizeof(Half)});
  return records;
}

std::size_t flat_bytes(const Topology& topology) {
  std::size_t bytes = 0;
  for (const RecordLayout& layout : record_layouts(topology)) bytes += layout.bytes;
  return bytes;
}

Records split_flat(const Topology& topology, Bytes flat) {
  if (flat.size() != flat_bytes(topology)) {
    fail(Fault::format, "the flat model has {} bytes, not {}", flat.size(), flat_bytes(topology));
  }
  return {topology, split(record_layouts(topology), flat)};
}

void unpack_record(const RecordLayout& layout, Bytes content, BlockWeights& weights) {
  for (const auto& [shape, offset] : layout.fields) {
    unpack(shape, content.subspan(offset), make_values(weights, shape));
  }
}

Model unpack_model(const Records& records) {
  const std::vector<RecordLayout> layouts = record_layouts(records.topology);
  Model model{records.topology};
  model.blocks = make_blocks(records.topology, [&](const Block& block) {
    BlockWeights weights;
    for (std::size_t record = 0; record < layouts.size(); ++record) {
      if (layouts[record].block != block.number) continue;
      unpack_record(layouts[record], records.contents[record], weights);
    }
    return weights;
  });
  std::memcpy(&model.blend_scale, records.contents.back().data(), sizeof(Half));
  return model;
}

std::vector<std::byte> unused_bytes(const Records& records) {
  std::vector<std::byte> unused;
  for_each_unused_byte(record_layouts(records.topology), [&](std::size_t record, std::size_t offset) {
    unused.push_back(records.contents[record][offset]);
  });
  return unused;
}

std::size_t unused_byte_count(const Topology& topology) {
  std::size_t count = 0;
  for_each_unused_byte(record_layouts(topology), [&](std::size_t, std::size_t) { ++count; });
  return count;
}

std::vector<std::byte> pack_model(const Model& model, Bytes unused) {
  const std::vector<RecordLayout> layouts = record_layouts(model.topology);
  std::vector<std::byte> flat(flat_bytes(model.topology));
  const auto contents = split(layouts, std::span(flat));
  for (std::size_t record = 0; record < layouts.size(); ++record) {
    const BlockWeights& weights = model.blocks.at(layouts[record].block);
    for (const auto& [shape, offset] : layouts[record].fields) {
      pack(shape, values_of(weights, shape), contents[record].subspan(offset));
    }
  }
  std::memcpy(contents.back().data(), &model.blend_scale, sizeof(Half));

  std::size_t next = 0;
  for_each_unused_byte(layouts, [&](std::size_t record, std::size_t offset) {
    if (next < unused.size()) contents[record][offset] = unused[next++];
  });
  return flat;
}

}  // namespace relume
