#include "gpu.hpp"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace example {
namespace {

constexpr auto memory_handle = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr auto semaphore_handle = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT;
constexpr VkSemaphoreTypeCreateInfo timeline_type{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                                  VK_SEMAPHORE_TYPE_TIMELINE};

void check(VkResult result, const std::string& call) {
  if (result != VK_SUCCESS) throw std::runtime_error(call + " returned " + std::to_string(result));
}

bool has_extension(VkPhysicalDevice device, const char* name) {
  std::uint32_t count = 0;
  vkEnumerateDeviceExtensionProperties(device, nullptr, &count, nullptr);
  std::vector<VkExtensionProperties> extensions(count);
  vkEnumerateDeviceExtensionProperties(device, nullptr, &count, extensions.data());
  return std::ranges::any_of(extensions,
                             [&](const auto& found) { return std::strcmp(found.extensionName, name) == 0; });
}

bool can_export_timeline(VkPhysicalDevice device) {
  const VkPhysicalDeviceExternalSemaphoreInfo question{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO, &timeline_type, semaphore_handle};
  VkExternalSemaphoreProperties answer{VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
  vkGetPhysicalDeviceExternalSemaphoreProperties(device, &question, &answer);
  return has_extension(device, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME) &&
         (answer.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT) != 0;
}

std::uint32_t memory_type(VkPhysicalDevice device, std::uint32_t allowed, VkMemoryPropertyFlags wanted) {
  VkPhysicalDeviceMemoryProperties memory;
  vkGetPhysicalDeviceMemoryProperties(device, &memory);
  for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
    if ((allowed >> type & 1) != 0 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted)
      return type;
  }
  throw std::runtime_error("the Vulkan device has no suitable memory type");
}

void hand_over(VkCommandBuffer commands, const Buffer& buffer, std::uint32_t from, std::uint32_t to) {
  if (buffer.mapped != nullptr) return;  // the host needs no ownership
  constexpr VkAccessFlags any = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
  const VkBufferMemoryBarrier barrier{
      VK_STRUCTURE_TYPE_BUFFER_MEMORY_BARRIER, nullptr, any, any, from, to, buffer.handle, 0, VK_WHOLE_SIZE};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                       nullptr, 1, &barrier, 0, nullptr);
}

}  // namespace

Instance::Instance() {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_2};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  check(vkCreateInstance(&info, nullptr, &instance_), "vkCreateInstance");
}

std::vector<Adapter> Instance::adapters() const {
  std::uint32_t count = 0;
  check(vkEnumeratePhysicalDevices(instance_, &count, nullptr), "vkEnumeratePhysicalDevices");
  if (count == 0) throw std::runtime_error("there is no Vulkan device");
  std::vector<VkPhysicalDevice> devices(count);
  check(vkEnumeratePhysicalDevices(instance_, &count, devices.data()), "vkEnumeratePhysicalDevices");
  std::vector<Adapter> adapters;
  for (VkPhysicalDevice device : devices) {
    VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
    vkGetPhysicalDeviceProperties2(device, &properties);
    adapters.push_back({device, properties.properties.deviceName, std::to_array(ids.deviceUUID)});
  }
  return adapters;
}

Gpu::Gpu(const Adapter& adapter)
    : physical_(adapter.handle),
      exports_memory_(has_extension(physical_, VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME)),
      exports_timeline_(can_export_timeline(physical_)) {
  std::vector<const char*> extensions;
  if (exports_memory_) extensions.push_back(VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME);
  if (exports_timeline_) extensions.push_back(VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME);
  const float priority = 1;
  const VkDeviceQueueCreateInfo queue{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family_, 1, &priority};
  const VkPhysicalDeviceVulkan12Features features{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .timelineSemaphore = VK_TRUE};
  const VkDeviceCreateInfo device{.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                  .pNext = &features,
                                  .queueCreateInfoCount = 1,
                                  .pQueueCreateInfos = &queue,
                                  .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                                  .ppEnabledExtensionNames = extensions.data()};
  check(vkCreateDevice(physical_, &device, nullptr, &device_), "vkCreateDevice");
  vkGetDeviceQueue(device_, family_, 0, &queue_);

  const VkExportSemaphoreCreateInfo exported{VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, &timeline_type,
                                             semaphore_handle};
  VkSemaphoreCreateInfo semaphore{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline_type};
  if (exports_timeline_) semaphore.pNext = &exported;
  check(vkCreateSemaphore(device_, &semaphore, nullptr, &timeline_), "vkCreateSemaphore");

  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                     VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family_};
  check(vkCreateCommandPool(device_, &pool, nullptr, &pool_), "vkCreateCommandPool");
  const VkCommandBufferAllocateInfo commands{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                             VK_COMMAND_BUFFER_LEVEL_PRIMARY,
                                             static_cast<std::uint32_t>(commands_.size())};
  check(vkAllocateCommandBuffers(device_, &commands, commands_.data()), "vkAllocateCommandBuffers");
}

Gpu::~Gpu() {
  vkDeviceWaitIdle(device_);
  for (const Buffer& buffer : buffers_) {
    vkDestroyBuffer(device_, buffer.handle, nullptr);
    vkFreeMemory(device_, buffer.memory, nullptr);
  }
  vkDestroyCommandPool(device_, pool_, nullptr);
  vkDestroySemaphore(device_, timeline_, nullptr);
  vkDestroyDevice(device_, nullptr);
}

Buffer Gpu::make_buffer(VkDeviceSize bytes, bool exportable, VkMemoryPropertyFlags properties) {
  Buffer& buffer = buffers_.emplace_back();
  const VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
                                                  nullptr, memory_handle};
  const VkBufferCreateInfo info{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, exportable ? &external : nullptr, 0,
                                bytes, VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  check(vkCreateBuffer(device_, &info, nullptr, &buffer.handle), "vkCreateBuffer");

  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device_, buffer.handle, &needs);
  buffer.allocation_bytes = needs.size;
  const VkExportMemoryAllocateInfo exported{VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO, nullptr,
                                            memory_handle};
  const VkMemoryDedicatedAllocateInfo dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                                exportable ? &exported : nullptr, VK_NULL_HANDLE,
                                                buffer.handle};
  const VkMemoryAllocateInfo allocation{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &dedicated, needs.size,
                                        memory_type(physical_, needs.memoryTypeBits, properties)};
  check(vkAllocateMemory(device_, &allocation, nullptr, &buffer.memory), "vkAllocateMemory");
  check(vkBindBufferMemory(device_, buffer.handle, buffer.memory, 0), "vkBindBufferMemory");
  return buffer;
}

Buffer Gpu::make_exportable_buffer(VkDeviceSize bytes) {
  if (!exports_memory_) throw std::runtime_error("this Vulkan driver cannot export memory");
  return make_buffer(bytes, true, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT);
}

Buffer Gpu::make_mapped_buffer(VkDeviceSize bytes) {
  Buffer buffer = make_buffer(bytes, false,
                              VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                                  VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
  void* address = nullptr;
  check(vkMapMemory(device_, buffer.memory, 0, VK_WHOLE_SIZE, 0, &address), "vkMapMemory");
  buffer.mapped = static_cast<std::byte*>(address);
  return buffer;
}

int Gpu::export_memory(const Buffer& buffer) const {
  const auto get = reinterpret_cast<PFN_vkGetMemoryFdKHR>(vkGetDeviceProcAddr(device_, "vkGetMemoryFdKHR"));
  const VkMemoryGetFdInfoKHR info{VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, nullptr, buffer.memory,
                                  memory_handle};
  int descriptor = -1;
  check(get(device_, &info, &descriptor), "vkGetMemoryFdKHR");
  return descriptor;
}

int Gpu::export_timeline() const {
  if (!exports_timeline_) throw std::runtime_error("this Vulkan driver cannot export a timeline semaphore");
  const auto get =
      reinterpret_cast<PFN_vkGetSemaphoreFdKHR>(vkGetDeviceProcAddr(device_, "vkGetSemaphoreFdKHR"));
  const VkSemaphoreGetFdInfoKHR info{VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, nullptr, timeline_,
                                     semaphore_handle};
  int descriptor = -1;
  check(get(device_, &info, &descriptor), "vkGetSemaphoreFdKHR");
  return descriptor;
}

void Gpu::submit(std::uint64_t after, const std::function<void(VkCommandBuffer)>& record) {
  const std::size_t slot = submissions_++ % commands_.size();
  wait(done_at_[slot]);
  done_at_[slot] = after + 1;

  VkCommandBuffer commands = commands_[slot];
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands, &begin), "vkBeginCommandBuffer");
  record(commands);
  const VkMemoryBarrier written{
      VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
      VK_ACCESS_HOST_READ_BIT | VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
  vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT,
                       VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1, &written, 0,
                       nullptr, 0, nullptr);
  check(vkEndCommandBuffer(commands), "vkEndCommandBuffer");

  const VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
  const VkTimelineSemaphoreSubmitInfo values{
      VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO, nullptr, 1, &after, 1, &done_at_[slot]};
  const VkSubmitInfo info{
      VK_STRUCTURE_TYPE_SUBMIT_INFO, &values, 1, &timeline_, &stage, 1, &commands, 1, &timeline_};
  check(vkQueueSubmit(queue_, 1, &info, VK_NULL_HANDLE), "vkQueueSubmit");
}

void Gpu::wait(std::uint64_t value) const {
  constexpr std::uint64_t ten_seconds = 10'000'000'000;
  const VkSemaphoreWaitInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, nullptr, 0, 1, &timeline_, &value};
  check(vkWaitSemaphores(device_, &info, ten_seconds), "vkWaitSemaphores");
}

void Gpu::signal(std::uint64_t value) const {
  const VkSemaphoreSignalInfo info{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, timeline_, value};
  check(vkSignalSemaphore(device_, &info), "vkSignalSemaphore");
}

void Gpu::release(VkCommandBuffer commands, const Buffer& buffer) const {
  hand_over(commands, buffer, family_, VK_QUEUE_FAMILY_EXTERNAL);
}

void Gpu::acquire(VkCommandBuffer commands, const Buffer& buffer) const {
  hand_over(commands, buffer, VK_QUEUE_FAMILY_EXTERNAL, family_);
}

}  // namespace example
