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
class GpuWithLds final : public Gpu {
 public:
  explicit GpuWithLds(std::shared_ptr<Gpu> inner) : inner_(std::move(inner)) {}

  std::vector<Kernel> find_kernels(std::span<const KernelForm> forms) override {
    std::vector<KernelForm> with_lds;
    for (const KernelForm& form : forms) with_lds.push_back({form.name, lds_bytes});
    return inner_->find_kernels(with_lds);
  }

  [[nodiscard]] Family family() const override { return inner_->family(); }
  std::unique_ptr<Graph> make_graph(std::span<const Launch> launches) override {
    return inner_->make_graph(launches);
  }
  [[nodiscard]] const DeviceInfo& info() const override { return inner_->info(); }
  Memory allocate(std::size_t bytes) override { return inner_->allocate(bytes); }
  Memory allocate_staging(std::size_t bytes) override { return inner_->allocate_staging(bytes); }
  [[nodiscard]] std::size_t allocated_bytes() const override { return inner_->allocated_bytes(); }
  Memory import_memory(const ExternalMemory& memory) override { return inner_->import_memory(memory); }
  std::unique_ptr<Semaphore> import_semaphore(SemaphoreHandleType type, std::intptr_t handle) override {
    return inner_->import_semaphore(type, handle);
  }
  std::unique_ptr<Queue> make_queue() override { return inner_->make_queue(); }
  std::unique_ptr<Timestamp> make_timestamp() override { return inner_->make_timestamp(); }
  std::shared_ptr<const Weights> load(const std::shared_ptr<const Model>& model) override {
    return inner_->load(model);
  }

 private:
  std::shared_ptr<Gpu> inner_;
};

// Null without an H100, or if the build left the family out.
std::shared_ptr<Gpu> open_as(Family family) {
  const std::vector<DeviceInfo> devices = list_gpus(Api::cuda).devices;
  const auto device = std::ranges::find(devices, "sm_90", &DeviceInfo::architecture);
  const auto code = std::ranges::find(borrowed_code_objects(), family, &CodeObject::family);
  if (device == devices.end() || code == borrowed_code_objects().end()) return nullptr;
  if (!is_radeon(family)) return open_gpu(*device, *code, load_weights);
  return open_gpu(*device, *code, [](const std::shared_ptr<Gpu>& gpu, const Model& model) {
    return load_weights(std::make_shared<GpuWithLds>(gpu), model);
  });
}

constexpr const char* why_skipped = "needs an H100, and a build with nvcc and clang-22";

class OnHopper : public testing::TestWithParam<std::pair<Family, const char*>> {};

TEST_P(OnHopper, PassesAt320x320) {
  const auto gpu = open_as(GetParam().first);
  if (!gpu) SKIP_OR_FAIL("cuda", why_skipped);
  const Trial trial = test::vector_trial({320, 320});
  test::expect_segments_pass(*gpu, trial);
  test::expect_end_to_end_passes(*gpu, trial);
  test::expect_repeatable(*gpu, trial);
}

TEST_P(OnHopper, PassesTheProbes) {
  const auto gpu = open_as(GetParam().first);
  if (!gpu) SKIP_OR_FAIL("cuda", why_skipped);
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
  if (!gpus[0] || !gpus[1]) SKIP_OR_FAIL("cuda", why_skipped);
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
