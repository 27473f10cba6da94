#include "backends/devices.hpp"
#include "accuracy/checks.hpp"
#include "base/error.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

class Accuracy : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    try {
      device_ = open_device(GetParam());
    } catch (const Failure& failure) {
      if (failure.fault() != Fault::no_device || std::string_view(GetParam()) == "cpu") throw;
      GTEST_SKIP() << failure.what();
    }
  }

  void check_case(Size image) {
    const Trial trial = vector_trial(image);
    expect_segments_pass(*device_, trial);
    expect_end_to_end_passes(*device_, trial);
    expect_repeatable(*device_, trial);
  }

  // The deepest level is 12x4 tokens or so: no whole number of windows either way.
  void check_shallow(int blocks) {
    for (int deepest = 1; deepest < global_level; ++deepest) {
      SCOPED_TRACE(fmt::format("deepest level {}", deepest));
      const std::vector<int> counts(deepest, blocks);
      const int unit = std::max(16, 4 << deepest);
      const Size image{3 * unit - 5, unit - 3};
      expect_topology_passes(*device_, {counts, blocks, counts},
                             blocks == 1 ? image : Size{image.height, image.width});
    }
  }

  // Level 0 is no multiple of 16 wide, and level 1 no multiple of 8. All four phases stand on level 1.
  void check_narrow(Size image) {
    const std::vector<int> counts{1, 2, 1, 1, 1, 1};
    expect_topology_passes(*device_, {counts, 1, counts}, image);
  }

  std::shared_ptr<Device> device_;
};

// A machine with a GPU has the cores to run the reference quickly.
#define SKIP_ON_CPU_UNLESS_FULL_RUN() \
  if (!device_->info().is_gpu) SKIP_UNLESS_FULL_RUN()

TEST_P(Accuracy, Case320x320) { check_case({320, 320}); }

TEST_P(Accuracy, Case61x387) {
  SKIP_ON_CPU_UNLESS_FULL_RUN();
  check_case({61, 387});
}

TEST_P(Accuracy, Case640x360) {
  SKIP_ON_CPU_UNLESS_FULL_RUN();
  check_case({640, 360});
}

TEST_P(Accuracy, SmallNetwork) {
  SKIP_ON_CPU_UNLESS_FULL_RUN();
  expect_topology_passes(*device_, Topology::small(), {640, 360});
}

TEST_P(Accuracy, ShallowWithOneBlockAStage) { check_shallow(1); }
TEST_P(Accuracy, ShallowWithTwoBlocksAStage) { check_shallow(2); }

TEST_P(Accuracy, Narrow1x1) { check_narrow({1, 1}); }

TEST_P(Accuracy, Narrow16x16And32x32) {
  SKIP_ON_CPU_UNLESS_FULL_RUN();
  check_narrow({16, 16});
  check_narrow({32, 32});
}

TEST_P(Accuracy, EachHeadTakesItsOwnTau) { expect_probe_passes(*device_, Probe::tau); }
TEST_P(Accuracy, LargeActivationsSaturate) { expect_probe_passes(*device_, Probe::saturation); }
TEST_P(Accuracy, ZeroQueriesAndKeys) { expect_probe_passes(*device_, Probe::zero_vectors); }
TEST_P(Accuracy, NanWeightsCountAsZero) { expect_probe_passes(*device_, Probe::nan_weights); }

INSTANTIATE_TEST_SUITE_P(Devices, Accuracy, testing::Values("cpu", "cuda", "hip"),
                         [](const auto& device) { return std::string(device.param); });

}  // namespace
}  // namespace relume::test
