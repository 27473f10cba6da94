#include "model/tensors.hpp"

#include <array>
#include <exception>

#include "base/error.hpp"

namespace relume {
namespace {

template <class Weights, class Visitor>
auto visit(Weights& weights, Role role, const Visitor& visitor) {
  switch (role) {
    case Role::lift: return visitor(weights.lift);
    case Role::up: return visitor(weights.up);
    case Role::up_gain: return visitor(weights.up_gain);
    case Role::skip_gain: return visitor(weights.skip_gain);
    case Role::mix: return visitor(weights.mix);
    case Role::expand: return visitor(weights.expand);
    case Role::contract: return visitor(weights.contract);
    case Role::combine: return visitor(weights.combine);
    case Role::ffn_gain: return visitor(weights.ffn_gain);
    case Role::qkv: return visitor(weights.qkv);
    case Role::bias: return visitor(weights.bias);
    case Role::tau: return visitor(weights.tau);
    case Role::output: return visitor(weights.output);
    case Role::attention_gain: return visitor(weights.attention_gain);
    case Role::down: return visitor(weights.down);
    case Role::head: break;
  }
  return visitor(weights.head);
}

template <class Value>
Bytes bytes_in(const std::vector<Value>& values) {
  return std::as_bytes(std::span(values));
}

template <class Value>
Bytes bytes_in(const Matrices<Value>& matrices) {
  return bytes_in(matrices.values);
}

template <class Value>
std::span<std::byte> reshape(std::vector<Value>& values, const WeightShape& shape) {
  values.resize(shape.count());
  return std::as_writable_bytes(std::span(values));
}

template <class Value>
std::span<std::byte> reshape(Matrices<Value>& matrices, const WeightShape& shape) {
  matrices = {shape.groups, shape.rows, shape.columns};
  return reshape(matrices.values, shape);
}

}  // namespace

std::string_view name_of(Role role) {
  constexpr std::array names{"lift",    "up",       "up_gain", "skip_gain", "mix", "expand", "contract",
                             "combine", "ffn_gain", "qkv",     "bias",      "tau", "output", "attention_gain",
                             "down",    "head"};
  return names[static_cast<std::size_t>(role)];
}

std::vector<WeightShape> weight_shapes(const Block& block) {
  const int width = block.channels;
  std::vector<WeightShape> shapes;
  const auto matrices = [&](Role role, int groups, int inputs, int outputs) {
    shapes.push_back({role, ValueType::e4m3, groups, inputs, outputs});
  };
  const auto gain = [&](Role role) { shapes.push_back({role, ValueType::half, 1, 1, width}); };

  if (block.entry == Entry::lift) shapes.push_back({Role::lift, ValueType::half, 1, feature_lanes, width});
  if (block.entry == Entry::merge) matrices(Role::up, 1, 2 * width, width);
  if (block.entry == Entry::last_merge) gain(Role::up_gain);
  if (block.entry == Entry::merge || block.entry == Entry::last_merge) gain(Role::skip_gain);

  switch (block.kind) {
    case BlockKind::merge_only: return shapes;
    case BlockKind::dense:
    case BlockKind::grouped:
      matrices(Role::expand, block.heads(), width, 128);
      matrices(Role::contract, block.heads(), 128, head_width);
      break;
    case BlockKind::split:
      matrices(Role::mix, 1, width, width);
      matrices(Role::expand, 8, 64, 256);
      matrices(Role::contract, 8, 256, 64);
      break;
    case BlockKind::global:
      matrices(Role::expand, 1, width, 4 * width);
      matrices(Role::contract, 1, 4 * width, width);
      break;
  }
  if (block.kind == BlockKind::grouped || block.kind == BlockKind::split) {
    matrices(Role::combine, 1, width, width);
  }
  gain(Role::ffn_gain);

  matrices(Role::qkv, 1, width, 3 * width);
  if (block.kind != BlockKind::global) {
    shapes.push_back({Role::bias, ValueType::half, block.heads(), window_tokens, window_tokens});
  }
  shapes.push_back({Role::tau, ValueType::single, 1, 1, block.heads()});
  matrices(Role::output, 1, width, width);
  gain(Role::attention_gain);

  if (block.exit == Exit::down) matrices(Role::down, 1, width, 2 * width);
  if (block.exit == Exit::head) shapes.push_back({Role::head, ValueType::half, 1, width, head_channels});
  return shapes;
}

std::size_t parameter_count(const Topology& topology) {
  std::size_t count = 1;  // the blend scale
  for (const Block& block : topology.blocks()) {
    for (const WeightShape& shape : weight_shapes(block)) count += shape.count();
  }
  return count;
}

Bytes values_of(const BlockWeights& weights, const WeightShape& shape) {
  const Bytes values = visit(weights, shape.role, [](const auto& tensor) { return bytes_in(tensor); });
  if (values.size() != shape.bytes()) {
    fail(Fault::invalid_argument, "a block's tensor {} has {} bytes, not {}", name_of(shape.role),
         values.size(), shape.bytes());
  }
  return values;
}

std::span<std::byte> make_values(BlockWeights& weights, const WeightShape& shape) {
  return visit(weights, shape.role, [&](auto& tensor) { return reshape(tensor, shape); });
}

std::vector<BlockWeights> make_blocks(const Topology& topology,
                                      const std::function<BlockWeights(const Block&)>& make) {
  const std::vector<Block> blocks = topology.blocks();
  std::vector<BlockWeights> weights(blocks.size());
  std::exception_ptr failure;  // an exception may not leave a parallel region
#pragma omp parallel for schedule(dynamic)
  for (const Block& block : blocks) {
    try {
      weights[block.number] = make(block);
    } catch (...) {
#pragma omp critical(relume_make_blocks)
      failure = std::current_exception();
    }
  }
  if (failure) std::rethrow_exception(failure);
  return weights;
}

}  // namespace relume
