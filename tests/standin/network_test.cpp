// Both Radeon wave layers against the reference, through the stand-in.
#include <optional>

#include "accuracy/checks.hpp"
#include "backends/devices.hpp"
#include "standin/session.hpp"
#include "support/environment.hpp"

namespace relume::test {
namespace {

class RadeonNetwork : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    SKIP_UNLESS_STANDIN_PLAYS(GetParam());
    standin_.emplace(GetParam());
    device_ = open_device("hip");
  }

  void check_case(Size image) {
    const Trial trial = vector_trial(image);
    expect_segments_pass(*device_, trial);
    expect_end_to_end_passes(*device_, trial);
  }

  std::optional<StandIn> standin_;
  std::shared_ptr<Device> device_;
};

TEST_P(RadeonNetwork, Case320x320) { check_case({320, 320}); }

TEST_P(RadeonNetwork, Case61x387) {
  SKIP_UNLESS_FULL_RUN();
  check_case({61, 387});
}

TEST_P(RadeonNetwork, Case640x360) {
  SKIP_UNLESS_FULL_RUN();
  check_case({640, 360});
}

TEST_P(RadeonNetwork, LargeActivationsSaturate) { expect_probe_passes(*device_, Probe::saturation); }

TEST_P(RadeonNetwork, OtherProbes) {
  SKIP_UNLESS_FULL_RUN();
  for (const Probe probe : {Probe::tau, Probe::zero_vectors, Probe::nan_weights}) {
    expect_probe_passes(*device_, probe);
  }
}

TEST_P(RadeonNetwork, TheOrderOfWavesChangesNoBit) {
  const std::vector<int> counts{1, 1, 1, 1};
  const Trial trial = make_trial(reference_device(), {counts, 1, counts}, {64, 64});
  Runner runner(*device_, trial.model, trial.image);
  standin_->order_waves("forward");
  const Values forward = runner.run(trial.features());
  standin_->order_waves("reverse");
  EXPECT_TRUE(runner.run(trial.features()) == forward);
}

INSTANTIATE_TEST_SUITE_P(On, RadeonNetwork, testing::Values("gfx1100", "gfx1201"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace relume::test
