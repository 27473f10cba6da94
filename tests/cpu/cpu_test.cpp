#include "backends/cpu/cpu.hpp"

#include <omp.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <new>
#include <thread>

#include "accuracy/checks.hpp"
#include "backends/cpu/kernels.hpp"
#include "model/synthetic.hpp"
#include "support/environment.hpp"

namespace {
std::atomic<int> allocations = 0;
}

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(std::max<std::size_t>(bytes, 1))) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace relume::cpu {
extern const Kernels emulated_amx_kernels;
}

// tests/accuracy judges the instruction set that this machine prefers. These tests are for all that it has,
// and for AMX in emulation.
namespace relume::test {
namespace {

// Every kind of block, entry and exit, and all four phases on level 3.
const Topology every_kind{{1, 1, 1, 2, 1, 1}, 1, {1, 1, 1, 2, 1, 1}};

template <class Check>
void for_each_instruction_set(Check check) {
  ASSERT_FALSE(cpu_instruction_sets().empty());
  for (const std::string& set : cpu_instruction_sets()) {
    SCOPED_TRACE(set);
    std::printf("%s\n", set.c_str());
    check(*make_cpu_device(set));
#if defined(__x86_64__)
    if (set != "AVX512") continue;  // which the rest of the AMX kernels needs
    SCOPED_TRACE("emulated AMX");
    std::printf("emulated AMX\n");
    check(*cpu::make_device("emulated AMX", cpu::emulated_amx_kernels));
#endif
  }
}

Values features_for(const Runner& runner) {
  return to_halves(synthetic_features(runner.plan().geometry.field(), 1));
}

TEST(InstructionSets, AllPassEveryKindOfSegment) {
  // Level 6 has 96 tokens: a whole tile, and one with appended keys.
  const Trial trial = make_trial(reference_device(), every_kind, {1, 520});
  for_each_instruction_set([&](Device& device) { expect_segments_pass(device, trial); });
}

// Each step carries its input through unchanged, so the SIMD conversions must agree with numerics/ exactly.
TEST(InstructionSets, AllRoundEveryHalfLikeTheReference) {
  auto model = std::make_shared<Model>(synthetic_model(Topology::tiny(), 1));
  for (BlockWeights& weights : model->blocks) {
    std::ranges::fill(weights.contract.values, E4m3{});
    std::ranges::fill(weights.output.values, E4m3{});
    std::ranges::fill(weights.ffn_gain, to_half(1));
    std::ranges::fill(weights.attention_gain, to_half(1));
  }
  std::ranges::fill(model->blocks[0].lift.values, Half{});
  std::fill_n(model->blocks[0].lift.values.begin(), 32, to_half(1));  // every channel is feature 0

  // The head is block 0's first channel times these, which reach ties, subnormals and infinity.
  const std::array factors{to_half(1), to_half(1.0F / 3), to_half(0x1.004p-14F), to_half(301)};
  BlockWeights& last = model->blocks.back();
  std::ranges::fill(last.up_gain, Half{});
  std::ranges::fill(last.skip_gain, to_half(1));
  std::ranges::fill(last.head.values, Half{});
  std::ranges::copy(factors, last.head.values.begin());

  const Size image{256, 256};
  std::vector<float> features(image.area() * feature_lanes);
  for (std::size_t bits = 0; bits < image.area(); ++bits) {
    features[bits * feature_lanes] = to_float(Half{static_cast<std::uint16_t>(bits)});
  }
  for_each_instruction_set([&](Device& device) {
    Runner runner(device, model, image);
    const Trace trace = runner.trace(to_halves(features));
    const std::vector<Step>& steps = runner.plan().steps;
    const std::vector<float> rounded = to_floats(steps[0].output, trace.at("block0"));
    for (std::size_t index = 0; index < rounded.size(); ++index) {
      const float feature = features[index / 32 * feature_lanes];
      ASSERT_EQ(rounded[index], to_float(to_e4m3(feature))) << feature;
    }
    EXPECT_TRUE(to_floats(steps[1].output, trace.at("block1")) ==
                to_floats(steps[1].input, trace.at("pool0")));
    const std::vector<float> head = to_floats(runner.plan().head(), trace.at("head"));
    for (std::size_t index = 0; index < head.size(); ++index) {
      const float product = rounded[index / head_channels * 32] * to_float(factors[index % head_channels]);
      ASSERT_EQ(head[index], to_float(to_half(product))) << product;
    }
  });
}

TEST(InstructionSets, AllPassTheProbes) {
  SKIP_UNLESS_FULL_RUN();
  for_each_instruction_set([](Device& device) {
    for (const Probe probe : all_probes) expect_probe_passes(device, probe);
  });
}

TEST(InstructionSets, AllPassTheThreeCases) {
  SKIP_UNLESS_FULL_RUN();
  for (const Size image : {Size{320, 320}, Size{61, 387}, Size{640, 360}}) {
    const Trial trial = vector_trial(image);
    for_each_instruction_set([&](Device& device) {
      expect_segments_pass(device, trial);
      expect_end_to_end_passes(device, trial);
    });
  }
}

TEST(InstructionSets, AMissingOneIsRefused) {
  EXPECT_EQ(make_cpu_device()->info().architecture, cpu_instruction_sets().front());
  EXPECT_EQ(failure_of([] { make_cpu_device("MMX"); }), "cpu: this processor lacks MMX");
}

TEST(Cpu, TheNumberOfThreadsChangesNoByte) {
  const auto model = std::make_shared<Model>(synthetic_model(every_kind, 1));
  const int usual = omp_get_max_threads();
  const auto head_with = [&](int threads) {
    omp_set_num_threads(threads);
    Runner runner(*make_cpu_device(), model, {1, 520});
    omp_set_num_threads(usual);
    return runner.run(features_for(runner));
  };
  const Values alone = head_with(1);
  EXPECT_TRUE(head_with(3) == alone);
  EXPECT_TRUE(head_with(16) == alone);
}

class LoadedModel : public testing::Test {
 protected:
  std::shared_ptr<Device> device = make_cpu_device();
  std::shared_ptr<const Weights> weights =
      device->load(std::make_shared<Model>(synthetic_model(every_kind, 1)));
  Values features = to_halves(synthetic_features({320, 320}, 1));

  Values run_frame(int* allocations_in_run = nullptr) {
    const auto queue = device->make_queue();
    const auto network = weights->make_network({320, 320});
    network->write(*queue, network->plan().features(), features);
    const int before = allocations;
    network->run(*queue);
    if (allocations_in_run != nullptr) *allocations_in_run = allocations - before;
    return network->read(*queue, network->plan().head());
  }
};

TEST_F(LoadedModel, AFrameAllocatesNothing) {
  int count = -1;
  run_frame(&count);
  EXPECT_EQ(count, 0);
  EXPECT_GT(allocations, 0) << "the counter does not work";
}

TEST_F(LoadedModel, ServesTwoNetworksAtOnce) {
  const Values alone = run_frame();
  Values beside;
  std::thread other([&] { beside = run_frame(); });
  EXPECT_TRUE(run_frame() == alone);
  other.join();
  EXPECT_TRUE(beside == alone);
}

TEST_F(LoadedModel, CountsAsAllocatedUntilItIsDropped) {
  EXPECT_GT(device->allocated_bytes(), 2U * 12 * 1024 * 1024);  // the global block alone, as bfloat16
  weights.reset();
  EXPECT_EQ(device->allocated_bytes(), 0U);
}

}  // namespace
}  // namespace relume::test
