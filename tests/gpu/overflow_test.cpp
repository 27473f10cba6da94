#include <random>

#include "accuracy/checks.hpp"
#include "backends/devices.hpp"
#include "backends/gpu/launch/packing.hpp"
#include "base/error.hpp"
#include "model/synthetic.hpp"
#include "support/environment.hpp"

// Hopper leaves out the activation's guard for weights that cannot make a sum overflow.
namespace relume::test {
namespace {

constexpr int dense_block = 1, grouped_block = 2;  // of the tiny topology

// The last hidden channel of each block gets the same weight from every input.
Model with_weight(float weight) {
  Model model = synthetic_model(Topology::tiny(), 1);
  for (BlockWeights& block : model.blocks) {
    Matrices<E4m3>& expand = block.expand;
    for (int input = 0; input < expand.inputs; ++input)
      expand.values[expand.values.size() - 1 - input * expand.outputs] = to_e4m3(weight);
  }
  return model;
}

bool is_unguarded(const Model& model, int number) {
  const Block block = model.topology.blocks()[number];
  return gpu::pack_block(gpu::Family::hopper, block, model.blocks[number]).kernels.front().hidden_is_finite;
}

// A half ends at 146 times 448.
TEST(HiddenOverflow, TheGuardStaysWhereTheWeightsAllowOne) {
  EXPECT_TRUE(is_unguarded(with_weight(-4.5F), dense_block));
  EXPECT_FALSE(is_unguarded(with_weight(-5), dense_block));
  EXPECT_TRUE(is_unguarded(with_weight(2.25F), grouped_block));
  EXPECT_FALSE(is_unguarded(with_weight(2.5F), grouped_block));
}

Values from_six_to_eight(const Tensor& tensor) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): both devices must get the same values
  std::mt19937 random(1);
  Values values(tensor.bytes());
  for (std::byte& value : values) value = static_cast<std::byte>(to_e4m3(6.0F).bits + random() % 5);
  return values;
}

TEST(HiddenOverflow, GivesZeroOnCuda) {
  std::shared_ptr<Device> device;
  try {
    device = open_device("cuda");
  } catch (const Failure& failure) {
    if (failure.fault() != Fault::no_device) throw;
    SKIP_OR_FAIL("cuda", failure.what());
  }
  const auto model = std::make_shared<const Model>(with_weight(-largest_e4m3));
  Runner exact_runner(reference_device(), model, {64, 64});
  Runner runner(*device, model, {64, 64});
  for (const int number : {dense_block, grouped_block}) {
    Trace exact;
    exact_runner.run_segment(
        exact_runner.plan().steps[number], from_six_to_eight,
        [&](const Tensor& tensor, Values values) { exact[tensor.name] = std::move(values); });
    runner.run_segment(runner.plan().steps[number], from_six_to_eight,
                       [&](const Tensor& tensor, const Values& values) {
                         const Verdict verdict = judge_segment(tensor, values, exact.at(tensor.name));
                         EXPECT_TRUE(verdict.passed) << to_text(verdict);
                       });
  }
}

}  // namespace
}  // namespace relume::test
