#include "backends/cpu/weights.hpp"

#include <algorithm>
#include <array>

#include "numerics/nonlinear.hpp"

namespace relume::cpu {
namespace {

// One row-major matrix, and where its panels go.
struct Packing {
  const E4m3* values;
  int inputs;
  int outputs;
  std::uint32_t* words;
};

void pack(const Packing& matrix, PanelShape shape) {
  std::array<std::uint32_t, 256> bfloat16_of{};
  for (std::size_t code = 0; code < bfloat16_of.size(); ++code) {
    bfloat16_of[code] = bits_as<std::uint32_t>(to_float(E4m3{static_cast<std::uint8_t>(code)})) >> 16;
  }
  const int stripe = std::min(64, matrix.outputs);  // a cache line of each row at a time
  for (int first = 0; first < matrix.outputs; first += stripe) {
    for (int pair = 0; pair < matrix.inputs / 2; ++pair) {
      const int within = pair % shape.pairs;
      for (int panel = first; panel < std::min(first + stripe, matrix.outputs); panel += shape.outputs) {
        const E4m3* even = matrix.values + 2 * pair * matrix.outputs + panel;
        const E4m3* odd = even + matrix.outputs;
        std::uint32_t* words =
            matrix.words + panel * (matrix.inputs / 2) + (pair - within) * shape.outputs + within;
        for (int i = 0; i < shape.outputs; ++i) {
          words[i * shape.pairs] = bfloat16_of[even[i].bits] | bfloat16_of[odd[i].bits] << 16;
        }
      }
    }
  }
}

constexpr std::array matrix_members{
    std::pair{&BlockWeights::up, &PackedBlock::up},
    std::pair{&BlockWeights::mix, &PackedBlock::mix},
    std::pair{&BlockWeights::expand, &PackedBlock::expand},
    std::pair{&BlockWeights::contract, &PackedBlock::contract},
    std::pair{&BlockWeights::combine, &PackedBlock::combine},
    std::pair{&BlockWeights::qkv, &PackedBlock::qkv},
    std::pair{&BlockWeights::output, &PackedBlock::output},
    std::pair{&BlockWeights::down, &PackedBlock::down},
};

std::vector<float> widened(const std::vector<Half>& halves) {
  std::vector<float> floats(halves.size());
  std::ranges::transform(halves, floats.begin(), [](Half value) { return to_float(value); });
  return floats;
}

PackedBlock pack_vectors(const Block& block, const BlockWeights& weights) {
  PackedBlock packed{.lift = widened(weights.lift.values),
                     .head = widened(weights.head.values),
                     .up_gain = widened(weights.up_gain),
                     .skip_gain = widened(weights.skip_gain),
                     .ffn_gain = widened(weights.ffn_gain),
                     .attention_gain = widened(weights.attention_gain),
                     .bias = widened(weights.bias)};
  for (std::size_t first = 0; first < packed.bias.size(); first += window_tokens * window_tokens) {
    float* bias = &packed.bias[first];
    for (int query = 0; query < window_tokens; ++query) {
      for (int key = 0; key < query; ++key) {
        std::swap(bias[query * window_tokens + key], bias[key * window_tokens + query]);
      }
    }
  }
  const float scale = block.kind == BlockKind::global ? global_query_scale : 1;
  for (const float tau : weights.tau) packed.query_scale.push_back(scale * to_float(to_half(tau)));
  return packed;
}

}  // namespace

PackedModel pack_weights(const Model& model, PanelShape shape, Device& device) {
  std::size_t count = 0;
  for (const BlockWeights& weights : model.blocks) {
    for (const auto& [plain, panels] : matrix_members) count += (weights.*plain).values.size();
  }
  PackedModel packed{device.allocate(count / 2 * sizeof(std::uint32_t))};

  std::vector<Packing> packings;
  auto* words = reinterpret_cast<std::uint32_t*>(packed.panels.get());
  for (const Block& block : model.topology.blocks()) {
    const BlockWeights& weights = model.blocks.at(block.number);
    packed.blocks.push_back(pack_vectors(block, weights));
    for (const auto& [plain, panels] : matrix_members) {
      const Matrices<E4m3>& matrices = weights.*plain;
      const int inputs = std::min(matrices.inputs, most_inputs);
      packed.blocks.back().*panels = {words, inputs, matrices.outputs};
      for (std::size_t first = 0; first < matrices.values.size(); first += inputs * matrices.outputs) {
        packings.push_back({&matrices.values[first], inputs, matrices.outputs, words});
        words += inputs / 2 * matrices.outputs;
      }
    }
  }
#pragma omp parallel for schedule(dynamic)
  for (const Packing& packing : packings) pack(packing, shape);
  return packed;
}

}  // namespace relume::cpu
