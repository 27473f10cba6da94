// Each wave layer against the reference, and the choice among them.
#include <gmock/gmock.h>

#include "accuracy/checks.hpp"
#include "backends/vulkan/system.hpp"
#include "backends/vulkan/trials.hpp"
#include "compute/fixture.hpp"

namespace relume::test {
namespace {

using testing::HasSubstr;

struct Build {
  const char* layer;
  bool is_emulated;
  bool runs_larger_cases = true;  // emulated, they take a quarter of an hour
};

class WaveLayers : public Compute, public testing::WithParamInterface<Build> {
 protected:
  void SetUp() override {
    Compute::SetUp();
    if (IsSkipped() || HasFailure()) return;
    const char* name = GetParam().layer;
    const bool is_emulated = GetParam().is_emulated;
    const compute::WaveLayer layer = is_emulated ? emulated(name) : layer_named(name);
    // It takes more shared memory than a GPU has, and older lavapipes end a shader after 65535 turns of
    // loops.
    if (is_emulated && (!info.is_software || info.architecture == name_of(compute::Tier::plain)))
      GTEST_SKIP() << "the emulation needs a new lavapipe: NewMesa.* runs it";
    device = untried(layer);
    const compute::Context& context = *device->resources().context;
    if (context.tier() < layer.tier || layer.shader("dense") == nullptr || !can_run(context.gpu(), layer))
      GTEST_SKIP() << "the Vulkan device or this build lacks these matrices or subgroups";
    if (layer.layout.side == 0) return;
    try {
      check_lanes(device->resources(), layer);
    } catch (const Failure&) {
      GTEST_SKIP() << "the Vulkan device has another maker's matrices";
    }
  }

  void check_case(Size image) {
    if (image != Size{320, 320} && !GetParam().runs_larger_cases)
      GTEST_SKIP() << "slow: this layout is emulated only on the smallest case";
    const Trial trial = vector_trial(image);
    expect_segments_pass(*device, trial);
    expect_end_to_end_passes(*device, trial);
  }

  std::shared_ptr<compute::VulkanGpu> device;
};

#define SKIP_ON_SOFTWARE_UNLESS_FULL_RUN() \
  if (info.is_software) SKIP_UNLESS_FULL_RUN()

TEST_P(WaveLayers, SmallestNetwork) {
  EXPECT_NO_THROW(compute::check_known_answer(*device));
  expect_topology_passes(*device, {{1}, 1, {1}}, {43, 13});
}

TEST_P(WaveLayers, Case320x320) {
  SKIP_ON_SOFTWARE_UNLESS_FULL_RUN();
  check_case({320, 320});
}

TEST_P(WaveLayers, Case61x387) {
  SKIP_ON_SOFTWARE_UNLESS_FULL_RUN();
  check_case({61, 387});
}

TEST_P(WaveLayers, Case640x360) {
  SKIP_ON_SOFTWARE_UNLESS_FULL_RUN();
  check_case({640, 360});
}

// Every entry and exit of a dense block, on grids that are no whole number of windows.
TEST_P(WaveLayers, ShallowNetworks) {
  SKIP_ON_SOFTWARE_UNLESS_FULL_RUN();
  expect_topology_passes(*device, Topology::tiny(), {43, 13});
  expect_topology_passes(*device, {{2}, 2, {2}}, {13, 43});
}

// A whole run follows the schedule, and one that goes step by step does not.
TEST_P(WaveLayers, BlocksThatShareARound) {
  if (!is_nvidia_through_vulkan(device->family())) GTEST_SKIP() << "only NVIDIA's blocks do";
  SKIP_ON_SOFTWARE_UNLESS_FULL_RUN();
  info.compute_units = 4;
  const char* name = GetParam().layer;
  device = untried(GetParam().is_emulated ? emulated(name) : layer_named(name));
  expect_topology_passes(*device, {{1, 1, 1, 1}, 4, {1, 1, 1, 1}}, {16, 512});
}

TEST_P(WaveLayers, Probes) {
  SKIP_ON_SOFTWARE_UNLESS_FULL_RUN();
  expect_probe_passes(*device, Probe::saturation);
  if (GetParam().is_emulated) return;  // the others probe what all wave layers share
  for (const Probe probe : {Probe::tau, Probe::zero_vectors, Probe::nan_weights})
    expect_probe_passes(*device, probe);
}

INSTANTIATE_TEST_SUITE_P(, WaveLayers,
                         testing::Values(Build{"plain"}, Build{"nvidia_plain"},
                                         Build{"nvidia_plain", true, false}, Build{"lavapipe"},
                                         Build{"nvidia"}, Build{"rdna3"}, Build{"rdna4_halves"},
                                         Build{"rdna4"}, Build{"nvidia", true, false}, Build{"rdna3", true},
                                         Build{"rdna4_halves", true, false}, Build{"rdna4", true}),
                         [](const auto& test) {
                           return std::string(test.param.is_emulated ? "emulated_" : "") + test.param.layer;
                         });

TEST_F(Compute, AWrongLayoutFailsTheKnownAnswerAndTheNextTierIsRight) {
  if (!info.is_software) GTEST_SKIP() << "the emulation takes more shared memory than a GPU has";
  SKIP_UNLESS_FULL_RUN();
  compute::WaveLayer wrong = emulated("rdna4_halves");
  wrong.name = "mismatched";
  wrong.tier = compute::Tier::halves;
  compute::Handles handles = compute::make_device(compute::physical_devices().at(info.index));
  handles.tier = compute::Tier::halves;

  const auto device =
      choose_layer(compute::Resources(handles), info, std::array{wrong, layer_named("plain")});
  EXPECT_EQ(device->info().architecture, "no matrices");
  EXPECT_THAT(device->info().shortfall,
              HasSubstr("half matrices (mismatched): a block with a known answer came out"));
  expect_topology_passes(*device, Topology::tiny(), {16, 16});
}

TEST_F(Compute, MeasuringTheLanesCatchesAnotherLayout) {
  const compute::Resources resources = open();
  const std::vector<compute::WaveLayer> layers = compute::wave_layers();
  const auto best = choose_layer(resources, info, layers);
  const auto right = std::ranges::find_if(layers, [&](const compute::WaveLayer& layer) {
    return layer.family == best->family() && name_of(layer.tier) == best->info().architecture;
  });
  if (right->layout.side == 0) GTEST_SKIP() << "the Vulkan device or this build lacks matrices";

  compute::WaveLayer wrong = *right;
  wrong.layout.column_of_b = [](int lane, int) { return lane % 4; };
  EXPECT_THAT(failure_of([&] { check_lanes(resources, wrong); }), HasSubstr("operands in another order"));
  wrong.layout.sums = [](int lane, int element) { return compute::Element{lane, element}; };
  const auto device = choose_layer(resources, info, std::array{wrong, layer_named("plain")});
  EXPECT_EQ(device->info().architecture, "no matrices");
  EXPECT_THAT(device->info().shortfall, HasSubstr("sums in another order"));
}

}  // namespace
}  // namespace relume::test
