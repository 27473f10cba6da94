// The C API: relume_vulkan.h.
#include <relume/relume_vulkan.h>

#include "api/boundary.hpp"
#include "backends/vulkan/device.hpp"
#include "backends/vulkan/images.hpp"
#include "backends/vulkan/system.hpp"
#include "jobs/handles.hpp"
#include "jobs/recorder.hpp"

using namespace relume;
using namespace relume::jobs;
namespace compute = relume::vulkan::compute;

struct relume_vulkan_request : compute::DeviceRequest {
  relume_vulkan_request(const VkDeviceCreateInfo& info, compute::Tier its_tier)
      : DeviceRequest(info, its_tier), tier(its_tier) {}
  compute::Tier tier;
};

namespace {

compute::PhysicalDevice usable_gpu(const relume_vulkan_gpu& given) {
  if (given.get_instance_proc_addr == nullptr || given.instance == nullptr ||
      given.physical_device == nullptr)
    fail(Fault::invalid_argument, "gpu: one of its fields is NULL");
  const compute::PhysicalDevice gpu{{given.instance, given.get_instance_proc_addr}, given.physical_device};
  if (gpu.instance.GetPhysicalDeviceProperties2 == nullptr)
    fail(Fault::unsupported, "the instance lacks Vulkan 1.3");
  if (const auto [tier, lacks] = offered_by(gpu); tier == compute::Tier::none)
    fail(Fault::unsupported, "{}: the driver lacks {}", gpu.properties().deviceName, lacks);
  return gpu;
}

compute::Handles handles_of(const relume_vulkan_device& given) {
  const compute::PhysicalDevice gpu = usable_gpu(given.gpu);
  if (given.device == nullptr || given.queue == nullptr)
    fail(Fault::invalid_argument, "the device or the queue is NULL");
  const auto [tier, lacks] = given.request != nullptr
                                 ? compute::Support{given.request->tier}
                                 : compute::enabled_by(required(given.made_with, "made_with"));
  if (tier == compute::Tier::none)
    fail(Fault::unsupported, "the device was made without {}; see relume_vulkan_request_create", lacks);
  auto find = given.get_device_proc_addr;
  if (find == nullptr)
    find = reinterpret_cast<PFN_vkGetDeviceProcAddr>(
        gpu.instance.find(gpu.instance.handle, "vkGetDeviceProcAddr"));
  compute::Handles handles{
      gpu, {given.device, find}, std::min(tier, offered_by(gpu).tier), given.queue, given.queue_family};
  if (handles.device.GetBufferDeviceAddress == nullptr)
    fail(Fault::unsupported, "the instance lacks Vulkan 1.3");
  if (given.lock_queue != nullptr) handles.lock_queue = std::bind_front(given.lock_queue, given.user);
  return handles;
}

const compute::Resources& resources_of(const Context& context) {
  const auto* gpu = dynamic_cast<const compute::VulkanGpu*>(&context.device());
  if (gpu == nullptr) fail(Fault::invalid_argument, "{} is no Vulkan device", context.device().info().id);
  return gpu->resources();
}

struct ImageRole {
  const char* name;
  relume_vulkan_image relume_vulkan_images::* given;
  relume_image relume_frame::* in_frame;
};

constexpr std::array<ImageRole, 4> roles{{{"colour", &relume_vulkan_images::colour, &relume_frame::colour},
                                          {"motion", &relume_vulkan_images::motion, &relume_frame::motion},
                                          {"depth", &relume_vulkan_images::depth, &relume_frame::depth},
                                          {"result", &relume_vulkan_images::result, &relume_frame::result}}};

using ImageBuffers = std::array<relume_buffer, roles.size()>;

// A frame whose images are the recorder's copies of the caller's.
class CopiedFrame {
 public:
  CopiedFrame(relume_recorder& recorder, const relume_frame* given, const relume_vulkan_images* images,
              bool may_allocate)
      : frame(read_struct(given, relume_frame_init(), "frame")),
        images_(read_struct(images, relume_vulkan_images_init(), "images")) {
    resources_of(*recorder.context);
    if (may_allocate && !recorder.image_buffers) recorder.image_buffers = std::make_shared<ImageBuffers>();
    const bool in_place = images_.result.image == VK_NULL_HANDLE &&
                          frame.result.format == RELUME_FORMAT_NONE &&
                          frame.residual.format == RELUME_FORMAT_NONE;
    for (std::size_t index = 0; index < roles.size(); ++index) {
      const relume_vulkan_image& image = images_.*roles[index].given;
      if (image.image == VK_NULL_HANDLE) continue;
      const std::size_t bytes = bytes_for(roles[index].name, image);
      relume_buffer* buffer = recorder.image_buffers
                                  ? &(*static_cast<ImageBuffers*>(recorder.image_buffers.get()))[index]
                                  : nullptr;
      if (buffer == nullptr || buffer->bytes < bytes) {
        if (!may_allocate)
          fail(Fault::invalid_argument, "{}: the recorder is not prepared for this image", roles[index].name);
        *buffer = {};
        *buffer = {recorder.context, bytes, recorder.context->device().allocate(bytes)};
      }
      const auto format = static_cast<relume_format>(compute::format_of(image.format));
      frame.*roles[index].in_frame = relume_buffer_image(format, image.width, image.height, buffer, 0);
    }
    if (in_place) frame.result = frame.colour, images_.result = images_.colour;
  }

  void copy_in(Commands& commands) const {
    for (const ImageRole& role : std::span(roles).first<3>()) {
      const relume_vulkan_image& image = images_.*role.given;
      if (image.image == VK_NULL_HANDLE) continue;
      copy_from_image(static_cast<compute::CommandBuffer&>(commands),
                      (frame.*role.in_frame).buffer->memory.get(), of(image));
    }
  }

  void copy_out(Commands& commands) const {
    if (images_.result.image == VK_NULL_HANDLE) return;
    copy_to_image(static_cast<compute::CommandBuffer&>(commands), of(images_.result),
                  frame.result.buffer->memory.get());
  }

  relume_frame frame;

 private:
  static compute::CallersImage of(const relume_vulkan_image& image) {
    return {image.image,
            image.layout,
            image.format,
            {static_cast<int>(image.width), static_cast<int>(image.height)}};
  }

  [[nodiscard]] std::size_t bytes_for(const char* name, const relume_vulkan_image& image) const {
    const frame::Format format = compute::format_of(image.format);
    if (format == frame::Format::none)
      fail(Fault::unsupported, "{}: VkFormat {} is not supported", name, static_cast<int>(image.format));
    if (image.layout == VK_IMAGE_LAYOUT_UNDEFINED || image.layout == VK_IMAGE_LAYOUT_PREINITIALIZED)
      fail(Fault::invalid_argument, "{}: it needs a layout that it can return to", name);
    const std::uint32_t width = std::max(image.width, frame.largest_width),
                        height = std::max(image.height, frame.largest_height);
    check_size(name, width, height);
    return std::size_t{width} * height * frame::bytes_of(format);
  }

  relume_vulkan_images images_;
};

}  // namespace

relume_status relume_vulkan_request_create(const relume_vulkan_gpu* gpu, const VkDeviceCreateInfo* info,
                                           relume_vulkan_request** request) {
  return make_handle(request, [&] {
    return new relume_vulkan_request(required(info, "info"),
                                     offered_by(usable_gpu(required(gpu, "gpu"))).tier);
  });
}

const VkDeviceCreateInfo* relume_vulkan_request_info(const relume_vulkan_request* request) {
  return request == nullptr ? nullptr : &request->info();
}

void relume_vulkan_request_release(relume_vulkan_request* request) { delete request; }

relume_status relume_vulkan_adopt(const relume_vulkan_device* vulkan, relume_device** device) {
  return make_handle(device, [&] {
    const compute::Resources resources(
        handles_of(read_struct(vulkan, relume_vulkan_device_init(), "vulkan")));
    DeviceInfo info = describe(resources.context->gpu());
    info.id = "vulkan";
    return device_handle(choose_layer(resources, std::move(info), compute::wave_layers()));
  });
}

relume_status relume_vulkan_buffer_wrap(relume_device* device, VkBuffer vulkan, size_t bytes,
                                        relume_buffer** buffer) {
  return make_handle(buffer, [&] {
    if (vulkan == VK_NULL_HANDLE || bytes == 0) fail(Fault::invalid_argument, "the buffer is NULL or empty");
    Memory memory = resources_of(*required(device, "device").context).buffers->borrow(vulkan, bytes);
    return new relume_buffer{device->context, bytes, std::move(memory)};
  });
}

relume_status relume_vulkan_prepare(relume_recorder* recorder, const relume_frame* frame,
                                    const relume_vulkan_images* images) {
  return guarded([&] {
    const CopiedFrame copied(required(recorder, "recorder"), frame, images, true);
    recorder->prepare(copied.frame);
  });
}

relume_status relume_vulkan_record(relume_recorder* recorder, const relume_frame* frame,
                                   const relume_vulkan_images* images, VkCommandBuffer commands,
                                   uint64_t* job) {
  if (job != nullptr) *job = 0;
  return guarded([&] {
    const CopiedFrame copied(required(recorder, "recorder"), frame, images, false);
    const std::uint64_t number = recorder->record(
        copied.frame, commands, [&](Commands& list) { copied.copy_in(list); },
        [&](Commands& list) { copied.copy_out(list); });
    if (job != nullptr) *job = number;
  });
}
