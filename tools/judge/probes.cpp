#include "judge/probes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <random>

#include "judge/runner.hpp"
#include "model/synthetic.hpp"

namespace relume {
namespace {

constexpr int seed = 2;
constexpr E4m3 one{0x38};

// Between them, the rigs have every kind of step that the full network has. The shallow one spares the
// narrow blocks the large field that global blocks need.
struct Rig {
  Topology topology;
  Size image;
  int first_level;
  int last_level;
};

std::vector<Rig> rigs() {
  return {{{{1, 2, 2, 2, 2}, 1, {1, 2, 2, 2, 2}}, {128, 128}, 0, 4},
          {{{1, 1, 1, 1, 1, 1}, 1, {1, 1, 1, 1, 1, 1}}, {320, 320}, 5, global_level}};
}

// A head's temperature is high in round r if bit r of its number, counted from 1, is set. So any two heads
// differ in some round, and each is high in some round. The other probes have one round.
int rounds_of(Probe probe, const Block& block) {
  if (probe != Probe::tau) return 1;
  if (block.kind == BlockKind::merge_only) return 0;
  return static_cast<int>(std::bit_width(static_cast<unsigned>(block.heads())));
}

template <class Rule>
void set_each(Matrices<E4m3>& matrices, const Rule& rule) {
  E4m3* value = matrices.values.data();
  for (int row = 0; row < matrices.groups * matrices.inputs; ++row) {
    for (int column = 0; column < matrices.outputs; ++column, ++value) *value = rule(row, column, *value);
  }
}

int head_of(int qkv_column) { return qkv_column / (3 * head_width); }
int part_of(int qkv_column) { return qkv_column / head_width % 3; }  // query, key or value

// The block's result becomes the bare attention of its input, which is query, key and value at once. With
// a high temperature a token then attends mostly to itself, and with none it takes the mean of all.
void expose_tau(const Block& block, int round, BlockWeights& weights) {
  std::ranges::fill(weights.contract.values, E4m3{});
  std::ranges::fill(weights.ffn_gain, to_half(1));
  std::ranges::fill(weights.attention_gain, Half{});
  std::ranges::fill(weights.bias, Half{});
  set_each(weights.qkv, [](int row, int column, E4m3) {
    return row == head_of(column) * head_width + column % head_width ? one : E4m3{};
  });
  set_each(weights.output, [](int row, int column, E4m3) { return row == column ? one : E4m3{}; });
  const float high = block.kind == BlockKind::global ? 0.625F : 8;
  for (std::size_t head = 0; head < weights.tau.size(); ++head) {
    weights.tau[head] = ((head + 1) >> round & 1) != 0 ? high : 0;
  }
}

// Inputs reach 448, and the gains take them to 10^4 but not past the range of a half. Queries and keys are
// zero because their length would overflow, which a fast back end need not copy.
void saturate(const Block& block, BlockWeights& weights) {
  const float factor = block.kind == BlockKind::dense ? 5 : 25;  // only dense blocks multiply the two up
  for (auto* gains : {&weights.ffn_gain, &weights.attention_gain}) {
    for (Half& gain : *gains) gain = to_half(to_float(gain) * factor);
  }
  for (Half& value : weights.lift.values) value = to_half(to_float(value) * 32);
  set_each(weights.qkv, [](int, int column, E4m3 value) { return part_of(column) == 2 ? value : E4m3{}; });
}

// Heads take turns: no query, no key, neither.
void zero_vectors(const Block& block, BlockWeights& weights) {
  set_each(weights.qkv, [&](int, int column, E4m3 value) {
    const int turn = (block.number + head_of(column)) % 3;
    const int part = part_of(column);
    return part != 2 && (turn == part || turn == 2) ? E4m3{} : value;
  });
}

void plant_nan_codes(BlockWeights& weights) {
  for (auto* matrices : {&weights.up, &weights.mix, &weights.expand, &weights.contract, &weights.combine,
                         &weights.qkv, &weights.output, &weights.down}) {
    for (std::size_t index = 0; index < matrices->values.size(); index += 61) {
      matrices->values[index].bits |= 0x7F;
    }
  }
}

std::shared_ptr<const Model> prepare(Model model, Probe probe, int round) {
  for (const Block& block : model.topology.blocks()) {
    BlockWeights& weights = model.blocks[block.number];
    switch (probe) {
      case Probe::tau: expose_tau(block, round, weights); break;
      case Probe::saturation: saturate(block, weights); break;
      case Probe::zero_vectors: zero_vectors(block, weights); break;
      case Probe::nan_weights: plant_nan_codes(weights); break;
    }
  }
  return std::make_shared<const Model>(std::move(model));
}

Values make_input(Probe probe, const Tensor& tensor) {
  if (tensor.format == TensorFormat::half) return to_halves(synthetic_features(tensor.grid, seed));
  const unsigned largest = to_e4m3(probe == Probe::saturation ? largest_e4m3 : 3.75F).bits;
  // NOLINTNEXTLINE(bugprone-random-generator-seed): both devices must get the same values
  std::mt19937 random(tensor.bytes());
  Values values(tensor.bytes());
  for (std::size_t index = 0; index < values.size(); ++index) {
    const auto bits = random();
    const bool blank = probe == Probe::zero_vectors && index / tensor.channels % 7 == 0;
    // Neighbours are alike, as in a picture, or a pool would cancel the signal. Only tau needs them apart.
    const bool negative = (probe == Probe::tau ? bits >> 8 : index) % 2 == 1;
    values[index] = static_cast<std::byte>(blank ? 0 : (negative ? 0x80 : 0) + largest - bits % 24);
  }
  return values;
}

void run_rig(Probe probe, const Rig& rig, Device& device, Device& reference,
             std::vector<ProbeVerdict>& verdicts) {
  const Model synthetic = synthetic_model(rig.topology, seed);
  const auto source = [&](const Tensor& tensor) { return make_input(probe, tensor); };
  for (int round = 0;; ++round) {
    std::vector<Block> blocks = rig.topology.blocks();
    std::erase_if(blocks, [&](const Block& block) {
      return block.level < rig.first_level || block.level > rig.last_level ||
             round >= rounds_of(probe, block);
    });
    if (blocks.empty()) return;
    const auto model = prepare(synthetic, probe, round);
    Runner exact_runner(reference, model, rig.image);
    Runner runner(device, model, rig.image);
    for (const Block& block : blocks) {
      Trace exact;
      exact_runner.run_segment(
          exact_runner.plan().steps[block.number], source,
          [&](const Tensor& tensor, Values values) { exact[tensor.name] = std::move(values); });
      runner.run_segment(
          runner.plan().steps[block.number], source, [&](const Tensor& tensor, const Values& values) {
            Verdict verdict = judge_segment(tensor, values, exact.at(tensor.name));
            verdict.name = fmt::format("{}, {} channels, {}", name_of(probe), block.channels, tensor.name);
            if (probe == Probe::tau) verdict.name += fmt::format(", round {}", round);
            verdicts.push_back({block, verdict});
          });
    }
  }
}

}  // namespace

std::string_view name_of(Probe probe) {
  constexpr std::array names{"tau", "saturation", "zero vectors", "NaN weights"};
  return names[static_cast<std::size_t>(probe)];
}

std::vector<ProbeVerdict> run_probe(Probe probe, Device& device, Device& reference) {
  std::vector<ProbeVerdict> verdicts;
  for (const Rig& rig : rigs()) run_rig(probe, rig, device, reference, verdicts);
  return verdicts;
}

}  // namespace relume
