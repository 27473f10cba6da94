// The wave layers of chips that we may not have, on an H100: with real concurrency, and at full size.
#include <algorithm>

#include "accuracy/checks.hpp"
#include "backends/devices.hpp"
#include "backends/gpu/launch/weights.hpp"
#include "backends/gpu/runtime/discovery.hpp"
#include "backends/gpu/runtime/open.hpp"
#include "base/error.hpp"
#include "support/environment.hpp"

namespace relume::gpu {

std::span<const CodeObject> borrowed_code_objects();

namespace {

constexpr int lds_bytes = 65536;

// A Radeon's kernels bring their LDS with them. Here it is dynamic shared memory, which each launch is given.
class QueueWithLds final : public GpuQueue {
 public:
  QueueWithLds(Gpu& gpu, GpuQueue& inner) : gpu_(gpu), inner_(inner) {}

  void launch(const Launch& given) override {
    Launch launch = given;
    launch.kernel = gpu_.find_kernel(given.kernel.name, lds_bytes);
    launch.dynamic_shared_bytes = lds_bytes;
    inner_.launch(launch);
  }

  std::unique_ptr<Recording> record_launches(std::function<void()> enqueue) override {
    return inner_.record_launches(std::move(enqueue));
  }

  void upload(void* to, const void* from, std::size_t bytes) override { inner_.upload(to, from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) override { inner_.download(to, from, bytes); }
  void copy(void* to, const void* from, std::size_t bytes) override { inner_.copy(to, from, bytes); }
  void fill(void* to, std::uint8_t value, std::size_t bytes) override { inner_.fill(to, value, bytes); }
  void finish() override { inner_.finish(); }

  void set_flag(std::uint32_t*, std::uint32_t) override { refuse(); }
  void wait_flag(const std::uint32_t*, std::uint32_t, std::chrono::milliseconds, std::uint32_t*) override {
    refuse();
  }
  void wait(Semaphore&, std::uint64_t) override { refuse(); }
  void signal(Semaphore&, std::uint64_t) override { refuse(); }
  std::unique_ptr<Event> make_event() override { refuse(); }
  void record(Event&) override { refuse(); }

 private:
  void run_stage(const StageCall&) override { refuse(); }
  [[noreturn]] static void refuse() { fail(Fault::unsupported, "this queue is for networks only"); }

  Gpu& gpu_;
  GpuQueue& inner_;
};

class WeightsWithLds final : public Weights {
 public:
  WeightsWithLds(const std::shared_ptr<Gpu>& gpu, const Model& model)
      : gpu_(gpu), inner_(load_weights(gpu, model)) {}

  // A network outlives its weights, so its queue is kept for the whole test program.
  [[nodiscard]] std::unique_ptr<Network> make_network(Size image, Queue& queue) const override {
    static std::vector<std::unique_ptr<QueueWithLds>> queues;
    queues.push_back(std::make_unique<QueueWithLds>(*gpu_, static_cast<GpuQueue&>(queue)));
    return inner_->make_network(image, *queues.back());
  }

 private:
  std::shared_ptr<Gpu> gpu_;
  std::shared_ptr<const Weights> inner_;
};

// Null without an H100, or if the build left the family out.
std::shared_ptr<Gpu> open_as(Family family) {
  const std::vector<DeviceInfo> devices = list_gpus(Api::cuda).devices;
  const auto device = std::ranges::find(devices, "sm_90", &DeviceInfo::architecture);
  const auto code = std::ranges::find(borrowed_code_objects(), family, &CodeObject::family);
  if (device == devices.end() || code == borrowed_code_objects().end()) return nullptr;
  if (!is_radeon(family)) return open_gpu(*device, *code, load_weights);
  return open_gpu(*device, *code, [](const std::shared_ptr<Gpu>& gpu, const Model& model) {
    return std::make_shared<WeightsWithLds>(gpu, model);
  });
}

constexpr const char* why_skipped = "needs an H100, and a build with nvcc and clang-22";

class OnHopper : public testing::TestWithParam<std::pair<Family, const char*>> {};

TEST_P(OnHopper, PassesAt320x320) {
  const auto gpu = open_as(GetParam().first);
  if (!gpu) GTEST_SKIP() << why_skipped;
  const Trial trial = test::vector_trial({320, 320});
  test::expect_segments_pass(*gpu, trial);
  test::expect_end_to_end_passes(*gpu, trial);
  test::expect_repeatable(*gpu, trial);
}

TEST_P(OnHopper, PassesTheProbes) {
  const auto gpu = open_as(GetParam().first);
  if (!gpu) GTEST_SKIP() << why_skipped;
  for (const Probe probe : {Probe::tau, Probe::saturation, Probe::zero_vectors, Probe::nan_weights}) {
    test::expect_probe_passes(*gpu, probe);
  }
}

INSTANTIATE_TEST_SUITE_P(Families, OnHopper,
                         testing::Values(std::pair(Family::ampere, "ampere"), std::pair(Family::ada, "ada"),
                                         std::pair(Family::rdna3, "rdna3"),
                                         std::pair(Family::rdna4, "rdna4")),
                         [](const auto& instance) { return instance.param.second; });

// One test for all, because the reference takes far longer than they do. At this size Hopper's own workgroups
// go round many times.
TEST(RadeonAndHopperLayers, PassAt1920x1080) {
  const std::shared_ptr<Gpu> gpus[] = {open_as(Family::rdna3), open_as(Family::rdna4)};
  if (!gpus[0] || !gpus[1]) GTEST_SKIP() << why_skipped;
  const Trial trial = make_trial(test::reference_device(), Topology::full(), {1920, 1080});
  const auto check = [&](const char* layer, Device& device) {
    SCOPED_TRACE(layer);
    test::expect_segments_pass(device, trial);
    test::expect_repeatable(device, trial);
  };
  check("rdna3", *gpus[0]);
  check("rdna4", *gpus[1]);
  check("hopper", *open_device(gpus[0]->info().id));
}

}  // namespace
}  // namespace relume::gpu
