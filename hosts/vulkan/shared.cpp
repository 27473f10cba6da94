#include "vulkan/shared.hpp"

#include <relume/relume_vulkan.h>
#include <unistd.h>

#include <algorithm>

namespace relume::vulkan {
namespace {

constexpr auto memory_handle = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr auto semaphore_handle = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr VkMemoryPropertyFlags mappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

struct Descriptor {
  int number = -1;
  ~Descriptor() {
    if (number >= 0) close(number);
  }
};

}  // namespace

FrameBuffer::FrameBuffer(const Gpu& gpu, std::size_t bytes, const api::Device* importer,
                         VkBufferUsageFlags more_usage)
    : gpu_(gpu), bytes_(bytes) {
  const DeviceCalls& vk = gpu.device;
  const bool is_addressed = (more_usage & VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT) != 0;
  const bool exported = importer != nullptr && !is_addressed;
  const VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
                                                  nullptr, memory_handle};
  buffer_ = make(vk.handle, vk.CreateBuffer, vk.DestroyBuffer,
                 {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                  .pNext = exported ? &external : nullptr,
                  .size = bytes,
                  .usage = frame_buffer_usage | more_usage},
                 "make a buffer");

  VkMemoryRequirements needs{};
  vk.GetBufferMemoryRequirements(vk.handle, handle(), &needs);
  // Reading uncached host memory is many times slower.
  const std::uint32_t type =
      importer != nullptr
          ? gpu.adapter.memory_type(needs.memoryTypeBits, {VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT})
          : gpu.adapter.memory_type(needs.memoryTypeBits,
                                    {mappable | VK_MEMORY_PROPERTY_HOST_CACHED_BIT, mappable});
  const VkMemoryAllocateFlagsInfo addressing{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                             VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  const VkMemoryDedicatedAllocateInfo dedicated{.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                                .buffer = handle()};
  const VkExportMemoryAllocateInfo exporting{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                             gpu.adapter.exports_dedicated_only ? &dedicated : nullptr,
                                             memory_handle};
  const void* next = is_addressed ? &addressing : nullptr;
  memory_ = make(vk.handle, vk.AllocateMemory, vk.FreeMemory,
                 {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, exported ? &exporting : next, needs.size, type},
                 "allocate memory for the frame");
  check(vk.BindBufferMemory(vk.handle, handle(), memory_.get(), 0), "bind a buffer");
  if (is_addressed) {
    relume_buffer* wrapped = nullptr;
    api::check(relume_vulkan_buffer_wrap(importer->get(), handle(), bytes, &wrapped));
    imported_.reset(wrapped);
    return;
  }
  if (!exported) {
    check(vk.MapMemory(vk.handle, memory_.get(), 0, VK_WHOLE_SIZE, 0, &mapped_), "map a buffer");
    return;
  }

  const VkMemoryGetFdInfoKHR request{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, memory_.get(),
                                     memory_handle};
  Descriptor file;
  check(vk.GetMemoryFdKHR(vk.handle, &request, &file.number), "export memory");
  relume_external_memory memory = relume_external_memory_init();
  memory.type = RELUME_MEMORY_OPAQUE_FD;
  memory.handle = file.number;
  memory.allocation_bytes = needs.size;
  memory.bytes = bytes;
  memory.dedicated = gpu.adapter.exports_dedicated_only;
  imported_ = api::Buffer(*importer, memory);
}

relume_image FrameBuffer::image(const Picture& picture) const {
  const auto [width, height] = picture.extent;
  return imported_ ? relume_buffer_image(picture.format, width, height, imported_.get(), 0)
                   : relume_host_image(picture.format, width, height, mapped_);
}

VkBufferView FrameBuffer::view(const Picture& picture) const {
  Owned<VkBufferView>& view = views_[picture.vulkan_format];
  if (view) return view.get();
  const DeviceCalls& vk = gpu_.device;
  const VkDeviceSize longest = gpu_.adapter.longest_texel_buffer * relume_format_bytes(picture.format);
  view = make(vk.handle, vk.CreateBufferView, vk.DestroyBufferView,
              {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
               .buffer = handle(),
               .format = picture.vulkan_format,
               .range = std::min<VkDeviceSize>(bytes_, longest)},
              "view a buffer");
  return view.get();
}

Timeline::Timeline(const Gpu& gpu, const api::Device& importer) : vk_(gpu.device) {
  const VkSemaphoreTypeCreateInfo type{.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                       .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
  const VkExportSemaphoreCreateInfo exporting{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, &type,
                                              semaphore_handle};
  semaphore_ = gpu.make_semaphore(&exporting);
  const VkSemaphoreGetFdInfoKHR request{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, handle(),
                                        semaphore_handle};
  Descriptor file;
  check(vk_.GetSemaphoreFdKHR(vk_.handle, &request, &file.number), "export a semaphore");
  imported_ = api::Semaphore(importer, RELUME_SEMAPHORE_TIMELINE_FD, file.number);
}

void Timeline::force(std::uint64_t value) const {
  std::uint64_t reached = 0;
  if (vk_.GetSemaphoreCounterValueKHR(vk_.handle, handle(), &reached) != VK_SUCCESS || reached >= value)
    return;
  const VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, handle(), value};
  vk_.SignalSemaphoreKHR(vk_.handle, &signal);
}

}  // namespace relume::vulkan
