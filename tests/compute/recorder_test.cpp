// relume_vulkan.h: frames in the caller's own command buffers.
#include <gmock/gmock.h>
#include <relume/relume_vulkan.h>

#include <cstdlib>

#include "backends/vulkan/system.hpp"
#include "compute/fixture.hpp"
#include "model/synthetic.hpp"
#include "pass/rig.hpp"

namespace {
thread_local int heap_allocations = 0;
}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++heap_allocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

namespace relume::test {
namespace {

constexpr Size size{24, 16};
constexpr std::size_t bytes = size.area() * sizeof(frame::Rgba);
constexpr int frames = 4;

Colours scene(int time) {
  return {size, [=](int x, int y) { return frame::Rgba{(3 + 0.2F * time) * texture(x / 3, y / 3).rgb, 1}; }};
}

class CallersCommands : public Compute {
 protected:
  void SetUp() override {
    Compute::SetUp();
    if (IsSkipped() || HasFailure()) return;
    handles.emplace(compute::make_device(compute::physical_devices().at(info.index)));
    const compute::DeviceRequest request({VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO}, handles->tier);
    relume_vulkan_device lent = lend(request.info());
    lent.user = this;
    lent.lock_queue = [](void* self, int32_t locked) {
      static_cast<CallersCommands*>(self)->locks += locked;
    };
    relume_device* adopted = nullptr;
    api::check(relume_vulkan_adopt(&lent, &adopted));
    device.reset(adopted);
    recorder = api::Recorder(device, model, frames);
    pool = vulkan::make(vk().handle, vk().CreateCommandPool, vk().DestroyCommandPool,
                        {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, handles->queue_family},
                        "make a pool");
    pixels = api::Buffer(device, frames * bytes);
    for (int time = 0; time < frames; ++time) pixels.write(time * bytes, scene(time).values.data(), bytes);
  }

  [[nodiscard]] const vulkan::DeviceCalls& vk() const { return handles->device; }

  [[nodiscard]] relume_vulkan_device lend(const VkDeviceCreateInfo& made_with) const {
    relume_vulkan_device lent = relume_vulkan_device_init();
    lent.gpu = {handles->gpu.instance.find, handles->gpu.instance.handle, handles->gpu.handle};
    lent.device = vk().handle, lent.made_with = &made_with;
    lent.queue = handles->queue, lent.queue_family = handles->queue_family;
    return lent;
  }

  // Linear and metered, with history, so that each frame needs what the device found in the one before.
  [[nodiscard]] relume_frame frame_at(int time) const {
    relume_frame frame = relume_frame_init();
    frame.colour = frame.result =
        relume_buffer_image(RELUME_FORMAT_RGBA32F, size.width, size.height, pixels.get(), time * bytes);
    frame.encoding = RELUME_ENCODING_LINEAR, frame.flags = RELUME_FRAME_STILL, frame.number = time;
    return frame;
  }

  VkCommandBuffer begin() {
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool.get(),
                                          VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    const VkCommandBufferBeginInfo plain{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer commands = VK_NULL_HANDLE;
    vulkan::check(vk().AllocateCommandBuffers(vk().handle, &one, &commands), "make commands");
    vulkan::check(vk().BeginCommandBuffer(commands, &plain), "record");
    return commands;
  }

  // Records all frames, and only then runs those that are named.
  void record_all_and_run(const std::vector<int>& times) {
    recorder.prepare(frame_at(0));
    std::vector<VkCommandBuffer> lists;
    for (int time = 0; time < frames; ++time) {
      EXPECT_EQ(recorder.record(frame_at(time), lists.emplace_back(begin())), time + 1U);
      vulkan::check(vk().EndCommandBuffer(lists.back()), "record");
      EXPECT_EQ(recorder.retire(time + 1).status, RELUME_PENDING);
    }
    for (const int time : times) {
      const VkSubmitInfo work{
          .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &lists[time]};
      vulkan::check(vk().QueueSubmit(handles->queue, 1, &work, VK_NULL_HANDLE), "submit");
    }
    std::ignore = result(0);  // its copy waits behind them
  }

  [[nodiscard]] Colours result(int time) const {
    Colours found(size);
    pixels.read(time * bytes, found.values.data(), bytes);
    return found;
  }

  // Each frame must be what a pass makes of it, which is told of the gaps.
  void expect_as_a_pass(const std::vector<int>& times) {
    Session session(device, model);
    for (int next = 0; const int time : times) {
      session.frame = frame_at(time);
      if (std::exchange(next, time + 1) != time) session.frame.flags |= RELUME_FRAME_GAP;
      EXPECT_TRUE(session.run(scene(time)) == result(time)) << time;
      EXPECT_FALSE(scene(time) == result(time));
      const auto [status, report] = recorder.retire(time + 1);
      EXPECT_EQ(status, RELUME_OK);
      EXPECT_EQ(report.flags & ~RELUME_REPORT_ZERO_COPY, session.report.flags) << time;
      EXPECT_EQ(report.exposure, session.report.exposure);
    }
  }

  std::optional<compute::Handles> handles;
  vulkan::Owned<VkCommandPool> pool;
  int locks = 0;
  api::Model model = model_handle(synthetic_model({{1}, 1, {1}}, 1));
  api::Device device;
  api::Buffer pixels;
  api::Recorder recorder;
};

TEST_F(CallersCommands, FramesRecordedBeforeAnyRunsEqualThoseOfAPass) {
  record_all_and_run({0, 1, 2, 3});
  expect_as_a_pass({0, 1, 2, 3});
  EXPECT_GT(recorder.retire(4).report.device_ms, recorder.retire(4).report.network_ms);
  EXPECT_GT(locks, 0);
}

TEST_F(CallersCommands, AFrameThatIsNeverSubmittedCostsOnlyTheHistory) {
  record_all_and_run({0, 2, 3});
  expect_as_a_pass({0, 2, 3});
  EXPECT_EQ(recorder.retire(2).status, RELUME_PENDING);
  EXPECT_TRUE(result(1) == scene(1));
}

TEST_F(CallersCommands, EvenTheFirstFrameMayBeLeftOut) {
  record_all_and_run({1, 2});
  expect_as_a_pass({1, 2});
}

TEST_F(CallersCommands, RecordingAllocatesNothingSubmitsNothingAndStartsNoThread) {
  const auto threads = [] {
    return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
  };
  recorder.prepare(frame_at(0));
  VkCommandBuffer commands = begin();
  const auto before = std::tuple(threads(), device.info().allocated_bytes, locks);
  heap_allocations = 0;
  for (int time = 0; time < frames; ++time) recorder.record(frame_at(time), commands);
  EXPECT_EQ(heap_allocations, 0);
  EXPECT_EQ(std::tuple(threads(), device.info().allocated_bytes, locks), before);
}

TEST_F(CallersCommands, RefusesWhatItCannotRecord) {
  VkCommandBuffer commands = begin();
  relume_frame frame = frame_at(0);
  const auto record = [&] { return relume_recorder_record(recorder.get(), &frame, commands, nullptr); };
  expect_refused(record(), RELUME_ERROR_ARGUMENT, "not prepared");
  recorder.prepare(frame);
  expect_refused(relume_recorder_record(recorder.get(), &frame, nullptr, nullptr), RELUME_ERROR_ARGUMENT,
                 "command buffer is NULL");
  frame.signal.flag_buffer = pixels.get();
  expect_refused(record(), RELUME_ERROR_ARGUMENT, "no wait or signal");
  const Colours on_host = scene(0);
  frame.colour = on_host;
  expect_refused(record(), RELUME_ERROR_ARGUMENT, "not in host memory");
  expect_refused(relume_recorder_retire(recorder.get(), 1, nullptr), RELUME_ERROR_ARGUMENT,
                 "job 1 is not among");

  relume_vulkan_images images = relume_vulkan_images_init();
  images.colour = {reinterpret_cast<VkImage>(8), VK_IMAGE_LAYOUT_GENERAL, VK_FORMAT_R5G6B5_UNORM_PACK16, 8,
                   8};
  frame = relume_frame_init();
  expect_refused(relume_vulkan_prepare(recorder.get(), &frame, &images), RELUME_ERROR_UNSUPPORTED,
                 "colour: VkFormat 4");
  images.colour.format = VK_FORMAT_R8G8B8A8_UNORM;
  expect_refused(relume_vulkan_record(recorder.get(), &frame, &images, commands, nullptr),
                 RELUME_ERROR_ARGUMENT, "not prepared");

  const VkDeviceCreateInfo bare{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO};
  const relume_vulkan_device lent = lend(bare);
  relume_device* none = nullptr;
  expect_refused(relume_vulkan_adopt(&lent, &none), RELUME_ERROR_UNSUPPORTED, "made without shaderInt64");
  relume_recorder* on_cpu = nullptr;
  expect_refused(relume_recorder_create(api::Device("cpu").get(), model.get(), 1, &on_cpu),
                 RELUME_ERROR_UNSUPPORTED, "use a pass");
}

static_assert(sizeof(relume_vulkan_device) == 88 && sizeof(relume_vulkan_images) == 104,
              "fields may only be added");

}  // namespace
}  // namespace relume::test
