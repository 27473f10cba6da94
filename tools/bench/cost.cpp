#include "bench/cost.hpp"

#include <algorithm>
#include <utility>

#include "model/tensors.hpp"

namespace relume::bench {
namespace {

// The H100's rates are measured (cuBLASLt and a device copy), and the H200 has its matrix units. The rest are
// the makers' figures.
constexpr std::pair<std::string_view, Peak> peaks[] = {
    {"H100 80GB HBM3", {1416, 3000}}, {"H200", {1416, 4800}},      {"RX 9070 XT", {389, 640}},
    {"RX 9060 XT", {205, 320}},       {"RX 7900 XTX", {123, 960}}, {"RX 7700 XT", {70, 432}},
};

// How many tokens go through a tensor as a matrix.
double tokens_through(Role role, const Step& step) {
  switch (role) {
    case Role::up: return step.input.grid.area();
    case Role::down: return step.pooled->grid.area();
    case Role::up_gain:
    case Role::skip_gain:
    case Role::ffn_gain:
    case Role::attention_gain:
    case Role::bias:
    case Role::tau: return 0;
    default: return step.grid.area();
  }
}

double keys_per_query(const Step& step) {
  if (step.block.kind == BlockKind::merge_only) return 0;
  return step.block.kind == BlockKind::global ? step.grid.area() : window_tokens;
}

}  // namespace

Cost cost_of(const Step& step) {
  Cost cost{2 * keys_per_query(step) * step.block.channels * step.grid.area(),
            static_cast<double>(step.input.bytes() + step.output.bytes())};
  if (step.skip) cost.bytes += step.skip->bytes();
  if (step.pooled) cost.bytes += step.pooled->bytes();
  for (const WeightShape& shape : weight_shapes(step.block)) {
    cost.multiply_adds += tokens_through(shape.role, step) * shape.count();
    cost.bytes += shape.bytes();
  }
  return cost;
}

double Peak::floor_ms(Cost cost) const {
  return std::max(2 * cost.multiply_adds / (teraflops * 1e9), cost.bytes / (gigabytes_per_second * 1e6));
}

std::optional<Peak> peak_of(std::string_view device_name) {
  for (const auto& [name, peak] : peaks) {
    if (device_name.find(name) != std::string_view::npos) return peak;
  }
  return std::nullopt;
}

}  // namespace relume::bench
