// The same device and queue on both drivers: HIP through the stand-in, and CUDA where there is a GPU.
#include <gmock/gmock.h>

#include <atomic>
#include <numeric>
#include <optional>
#include <thread>

#include "backends/gpu/kernels/frame_arguments.hpp"
#include "backends/gpu/runtime/discovery.hpp"
#include "backends/gpu/runtime/open.hpp"
#include "standin/session.hpp"
#include "support/environment.hpp"

namespace relume::gpu {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

class GpuRuntime : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() != "cuda") {
      SKIP_UNLESS_STANDIN_PLAYS(GetParam());
      standin_.emplace("gfx1036," + GetParam());  // so that ours is not a thread's default device
    }
    const DeviceList list = list_gpus(standin_ ? Api::hip : Api::cuda);
    const char* need = standin_ ? "radeon" : "cuda";
    if (list.devices.empty()) SKIP_OR_FAIL(need, list.why_empty);
    if (!list.devices.back().unusable.empty()) SKIP_OR_FAIL(need, list.devices.back().unusable);
    gpu_ = open_gpu(list.devices.back(), {});
    queue_.reset(static_cast<GpuQueue*>(gpu_->make_queue().release()));
    staging_ = gpu_->allocate_staging(4 * sizeof(std::uint32_t));
    words_ = reinterpret_cast<std::uint32_t*>(staging_.get());
    std::fill_n(words_, 4, 0);
  }

  std::optional<test::StandIn> standin_;
  std::shared_ptr<Gpu> gpu_;
  std::unique_ptr<GpuQueue> queue_;
  Memory staging_;
  std::uint32_t* words_ = nullptr;  // which kernels and this thread both reach
};

TEST_P(GpuRuntime, CopiesAndFillsInOrder) {
  std::vector<std::uint8_t> sent(1000);
  std::vector<std::uint8_t> received(sent.size());
  std::iota(sent.begin(), sent.end(), 0);
  const Memory first = gpu_->allocate(sent.size());
  const Memory second = gpu_->allocate(sent.size());
  queue_->upload(first.get(), sent.data(), sent.size());
  queue_->copy(second.get(), first.get(), sent.size());
  queue_->fill(second.get() + 10, 0xAB, 5);
  queue_->download(received.data(), second.get(), received.size());
  queue_->finish();
  std::fill_n(sent.begin() + 10, 5, 0xAB);
  EXPECT_EQ(received, sent);
}

TEST_P(GpuRuntime, CountsMemoryAndSurvivesRunningOutOfIt) {
  Memory memory = gpu_->allocate(3000);
  EXPECT_EQ(gpu_->allocated_bytes(), 3000);
  EXPECT_THAT(test::failure_of([&] { memory = gpu_->allocate(std::size_t{1} << 40); }),
              HasSubstr("cannot allocate 1048576 MiB: out of memory"));
  memory.reset();
  EXPECT_EQ(gpu_->allocated_bytes(), 0);
}

TEST_P(GpuRuntime, MemoryOutlivesTheWorkOnIt) {
  Memory memory = gpu_->allocate(4);
  queue_->wait_flag(&words_[0], 1, 30ms, &words_[1]);
  queue_->fill(memory.get(), 7, 4);
  queue_->download(&words_[2], memory.get(), 4);
  gpu_.reset();
  memory.reset();
  queue_->finish();
  EXPECT_EQ(words_[2], 0x07070707);
}

TEST_P(GpuRuntime, AFlagWaitEndsWhenTheFlagIsSet) {
  words_[0] = 0xFFFFFFFE;
  words_[1] = 5;
  queue_->wait_flag(&words_[0], 1, 60s, &words_[1]);  // across the wrap
  queue_->set_flag(&words_[2], 9);
  std::this_thread::sleep_for(20ms);
  EXPECT_EQ(std::atomic_ref(words_[2]).load(), 0);
  std::atomic_ref(words_[0]).store(2);
  queue_->finish();
  EXPECT_EQ(words_[1], 0);
  EXPECT_EQ(words_[2], 9);
}

TEST_P(GpuRuntime, AFlagWaitEndsAtItsLimit) {
  const auto start = gpu_->make_timestamp();
  const auto end = gpu_->make_timestamp();
  queue_->timestamp(*start);
  queue_->wait_flag(&words_[0], 1, 50ms, &words_[1]);
  queue_->timestamp(*end);
  queue_->finish();
  EXPECT_EQ(words_[1], 1);
  EXPECT_GE(end->milliseconds_since(*start), 49);
}

TEST_P(GpuRuntime, AGraphRunsOnAnyQueueAsItWasWhenLaunched) {
  const Kernel kernel = gpu_->find_kernels(std::array{KernelForm{SetFlagArguments::kernel}}).front();
  SetFlagArguments arguments{&words_[0], 10};
  const Launch launches[] = {{kernel, {1, 1}, 1, &arguments, sizeof arguments}};
  const auto graph = gpu_->make_graph(launches);
  ASSERT_EQ(graph == nullptr, standin_.has_value());
  if (!graph) return;
  EXPECT_EQ(words_[0], 0);
  queue_->wait_flag(&words_[2], 1, 60s, &words_[3]);
  queue_->launch(*graph);
  arguments = {&words_[1], 11};
  EXPECT_TRUE(graph->update(launches));
  std::atomic_ref(words_[2]).store(1);
  queue_->finish();
  EXPECT_THAT(std::vector(words_, words_ + 4), testing::ElementsAre(10, 0, 1, 0));
  const auto other = gpu_->make_queue();
  static_cast<GpuQueue&>(*other).launch(*graph);
  other->finish();
  EXPECT_EQ(words_[1], 11);
}

TEST_P(GpuRuntime, AFreeDoesNotWaitForWorkThatWaitsForItsCaller) {
  Memory memory = gpu_->allocate(4);
  Memory staging = gpu_->allocate_staging(4);
  queue_->wait_flag(&words_[0], 1, 2s, &words_[1]);
  memory.reset();
  staging.reset();
  std::atomic_ref(words_[0]).store(1);
  queue_->finish();
  EXPECT_EQ(words_[1], 0) << "the wait ran out";
}

TEST_P(GpuRuntime, AnyThreadMayUseAQueue) {
  std::thread([&] {
    const Memory memory = gpu_->allocate(4);
    queue_->set_flag(reinterpret_cast<std::uint32_t*>(memory.get()), 42);
    queue_->download(&words_[0], memory.get(), 4);
    queue_->finish();
  }).join();
  EXPECT_EQ(words_[0], 42);
}

TEST_P(GpuRuntime, RefusesHandlesThatAreNone) {
  const auto refusal = [&](const ExternalMemory& memory) {
    return test::failure_of([&] { static_cast<void>(gpu_->import_memory(memory)); });
  };
  EXPECT_THAT(refusal({MemoryHandleType::opaque_fd, -1, 64, 0, 64}), HasSubstr("file descriptor -1"));
  EXPECT_THAT(refusal({MemoryHandleType::opaque_fd, 0, 64, 32, 64}), HasSubstr("at offset 32"));
  EXPECT_THAT(refusal({MemoryHandleType::d3d12_resource, 4, 64, 0, 64}), HasSubstr("needs Windows"));
}

INSTANTIATE_TEST_SUITE_P(On, GpuRuntime, testing::Values("gfx1100", "gfx1201", "cuda"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace relume::gpu
