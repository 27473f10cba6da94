// The checks are worth only what they catch. Here the reference, given a fault, must fail them.

#include <algorithm>
#include <cmath>
#include <set>

#include "accuracy/checks.hpp"
#include "accuracy/faulty_device.hpp"
#include "model/synthetic.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

const Tensor map{"map", TensorFormat::e4m3, {10, 10}, 4};

Values filled(float value) { return Values(map.bytes(), std::byte{to_e4m3(value).bits}); }

TEST(Score, SeparatesTheRimFromTheInside) {
  Values fast = filled(1);
  fast[(4 * 10 + 4) * 4] = std::byte{to_e4m3(3).bits};  // one of the four inner tokens
  Score found = score(map, fast, filled(1));
  EXPECT_DOUBLE_EQ(found.relative, std::sqrt(4.0 / 400));
  EXPECT_EQ(found.rim, 0);
  EXPECT_DOUBLE_EQ(found.equal, 399.0 / 400);

  fast[(4 * 10 + 6) * 4] = std::byte{0};
  found = score(map, fast, filled(1));
  EXPECT_DOUBLE_EQ(found.rim, std::sqrt(1.0 / 384));
}

TEST(Score, ZerosOfBothSignsAreEqualAndNanCodesFail) {
  EXPECT_TRUE(judge_segment(map, filled(-0.0F), filled(0)).passed);
  Values fast = filled(0);
  fast.back() = std::byte{0xFF};
  const Verdict verdict = judge_segment(map, fast, filled(0));
  EXPECT_FALSE(verdict.score.finite);
  EXPECT_FALSE(verdict.passed);
}

TEST(Score, FewEqualValuesFailEvenWhenTheyAreClose) {
  Values exact = filled(0x1p-4F);
  Values fast = filled(0x1p-5F);
  exact[0] = fast[0] = std::byte{to_e4m3(448).bits};
  const Verdict verdict = judge_segment(map, fast, exact);
  EXPECT_LT(verdict.score.rim, 0.01);
  EXPECT_FALSE(verdict.passed);
}

TEST(Score, PsnrIsOfAQuarterOfTheColourChannels) {
  const Tensor head{"head", TensorFormat::half, {1, 1}, head_channels};
  const Values exact = to_halves(std::array{1.0F, 1.0F, 1.0F, 1.0F});
  const Verdict verdict = judge_whole(head, to_halves(std::array{1.125F, 0.875F, 1.125F, 1.25F}), exact);
  EXPECT_NEAR(verdict.score.psnr, 20 * std::log10(32), 1e-9);
  EXPECT_LT(verdict.score.relative, whole_most_relative);
  EXPECT_FALSE(verdict.passed);
}

TEST(Segments, AFaultFailsItsOwnStepAndNoOther) {
  const Trial trial = make_trial(reference_device(), Topology::tiny(), {48, 32});
  FaultyDevice device(reference_device(), [](const Block& block, BlockWeights& weights) {
    if (block.number == 1) std::swap(weights.ffn_gain, weights.attention_gain);
  });
  Runner runner(device, trial.model, trial.image);
  std::vector<std::string> failed;
  for (const Verdict& verdict : judge_segments(runner, trial)) {
    EXPECT_EQ(verdict.passed, verdict.score.equal == 1) << to_text(verdict);
    if (!verdict.passed) failed.push_back(verdict.name);
  }
  EXPECT_EQ(failed, (std::vector<std::string>{"block1", "down1"}));
  EXPECT_FALSE(judge_end_to_end(runner, trial).passed);
}

TEST(Trace, SurvivesAFolder) {
  Trial trial = make_trial(reference_device(), Topology::tiny(), {16, 16});
  const Plan plan = make_plan(Topology::tiny(), trial.image);
  const TemporaryFolder folder;
  save_trace(folder / "new", plan, trial.exact);
  trial.exact.erase("features");
  EXPECT_TRUE(load_trace(folder / "new", plan) == trial.exact);
}

// Fails unless the probe catches the mistake in every block that `applies` to.
void expect_caught(Probe probe, const FaultyDevice::Mistake& mistake,
                   const std::function<bool(const Block&)>& applies) {
  FaultyDevice device(reference_device(), mistake);
  std::map<std::pair<int, int>, bool> caught;  // by width and number
  std::set<int> widths;
  for (const auto& [block, verdict] : run_probe(probe, device, reference_device())) {
    widths.insert(block.channels);
    if (applies(block)) caught[{block.channels, block.number}] |= !verdict.passed;
  }
  EXPECT_EQ(widths, (std::set{32, 64, 128, 256, 512, 1024}));
  for (const auto& [block, failed] : caught) {
    EXPECT_TRUE(failed) << "block " << block.second << " of " << block.first << " channels";
  }
}

bool any_block(const Block& /*block*/) { return true; }
bool attends(const Block& block) { return block.kind != BlockKind::merge_only; }

// The least that can go wrong: one head of a block, which differs from the other in one round only.
TEST(Probes, CatchOneHeadWithTheTauOfAnother) {
  expect_caught(
      Probe::tau,
      [](const Block&, BlockWeights& weights) {
        std::vector<float>& tau = weights.tau;
        if (!tau.empty()) tau[0] = tau.size() == 1 ? 1 : tau[tau.size() / 2];
      },
      any_block);
}

TEST(Probes, CatchNanCodesReadAsNumbers) {
  SKIP_UNLESS_FULL_RUN();
  expect_caught(
      Probe::nan_weights,
      [](const Block&, BlockWeights& weights) {
        for (auto* matrices : {&weights.up, &weights.contract}) {
          std::ranges::replace(matrices->values, E4m3{0x7F}, E4m3{0x7E});
        }
      },
      any_block);
}

// A NaN that got into the attention would end as zero, as if there were no values.
TEST(Probes, CatchAttentionLostToZeroVectors) {
  SKIP_UNLESS_FULL_RUN();
  expect_caught(
      Probe::zero_vectors,
      [](const Block&, BlockWeights& weights) { std::ranges::fill(weights.qkv.values, E4m3{}); }, attends);
}

TEST(Reference, ActivationsOfTenThousandEndAs448) {
  auto model = std::make_shared<Model>(synthetic_model(Topology::tiny(), 1));
  std::ranges::fill(model->blocks[2].ffn_gain, to_half(100));
  std::ranges::fill(model->blocks[2].attention_gain, to_half(-100));
  Runner runner(reference_device(), model, {16, 16});
  Values output;
  runner.run_segment(
      runner.plan().steps[2],
      [](const Tensor& tensor) { return Values(tensor.bytes(), std::byte{to_e4m3(1).bits}); },
      [&](const Tensor&, Values values) { output = std::move(values); });
  EXPECT_EQ(output, Values(4 * 4 * 64, std::byte{to_e4m3(-448).bits}));
}

}  // namespace
}  // namespace relume::test
