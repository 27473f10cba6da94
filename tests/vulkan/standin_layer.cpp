// A layer that sits below relume's and supplies what lavapipe, or a GPU with no display, lacks. Each word in
// VULKAN_STANDIN turns on one part:
//
//   offscreen    swap chains of any format, made of plain images. Any number is a surface
//   out-of-date  every fifth present of those reports VK_ERROR_OUT_OF_DATE_KHR
//   identity     the GPU has the UUID of the HIP stand-in's first device
//   semaphores   timeline semaphores are exported as the files that the HIP stand-in imports
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <map>
#include <optional>
#include <thread>
#include <vector>

#include "vulkan/calls.hpp"

#define NEXT(name) reinterpret_cast<PFN_vk##name>(next_device_call(device, "vk" #name))

namespace {

using relume::vulkan::find_in_chain;

std::optional<relume::vulkan::InstanceCalls> below;
VkPhysicalDeviceMemoryProperties types;
PFN_vkGetDeviceProcAddr next_device_call;
PFN_vkSetDeviceLoaderData adopt;

bool plays(const char* part) {
  const char* parts = std::getenv("VULKAN_STANDIN");
  return parts != nullptr && std::strstr(parts, part) != nullptr;
}

template <class Link>
Link* loader_link(const void* next, VkStructureType type, VkLayerFunction function) {
  for (;; next = static_cast<const Link*>(next)->pNext) {
    next = find_in_chain<Link>(next, type);
    if (static_cast<const Link*>(next)->function == function)
      return static_cast<Link*>(const_cast<void*>(next));
  }
}

VkResult CreateInstance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks*,
                        VkInstance* instance) {
  auto& link = loader_link<VkLayerInstanceCreateInfo>(
                   info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO)
                   ->u.pLayerInfo;
  const PFN_vkGetInstanceProcAddr find = link->pfnNextGetInstanceProcAddr;
  link = link->pNext;
  const auto create = reinterpret_cast<PFN_vkCreateInstance>(find(VK_NULL_HANDLE, "vkCreateInstance"));
  const VkResult result = create(info, nullptr, instance);
  if (result == VK_SUCCESS) below = {*instance, find};
  return result;
}

VkResult CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info, const VkAllocationCallbacks*,
                      VkDevice* device) {
  const auto loader = [&](VkLayerFunction function) {
    return loader_link<VkLayerDeviceCreateInfo>(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO,
                                                function);
  };
  adopt = loader(VK_LOADER_DATA_CALLBACK)->u.pfnSetDeviceLoaderData;
  auto& link = loader(VK_LAYER_LINK_INFO)->u.pLayerInfo;
  next_device_call = link->pfnNextGetDeviceProcAddr;
  link = link->pNext;

  std::vector names(info->ppEnabledExtensionNames,
                    info->ppEnabledExtensionNames + info->enabledExtensionCount);
  if (plays("semaphores")) std::erase(names, std::string_view(VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME));
  VkDeviceCreateInfo reduced = *info;
  reduced.enabledExtensionCount = names.size();
  reduced.ppEnabledExtensionNames = names.data();
  below->GetPhysicalDeviceMemoryProperties(gpu, &types);
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(below->find(below->handle, "vkCreateDevice"));
  return create(gpu, &reduced, nullptr, device);
}

// ---- offscreen ----

struct Swapchain {
  VkDevice device;
  VkQueue queue = VK_NULL_HANDLE;
  std::vector<VkImage> images = std::vector<VkImage>(3);
  std::vector<VkDeviceMemory> memory = std::vector<VkDeviceMemory>(3);
  std::uint32_t acquired = 0;
};

Swapchain& open(VkSwapchainKHR handle) { return *reinterpret_cast<Swapchain*>(handle); }

VkResult GetPhysicalDeviceSurfaceCapabilitiesKHR(VkPhysicalDevice, VkSurfaceKHR,
                                                 VkSurfaceCapabilitiesKHR* result) {
  *result = {.minImageCount = 3,
             .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
             .supportedUsageFlags = ~0U};
  return VK_SUCCESS;
}

VkResult CreateSwapchainKHR(VkDevice device, const VkSwapchainCreateInfoKHR* info,
                            const VkAllocationCallbacks*, VkSwapchainKHR* handle) {
  auto* chain = new Swapchain{device};
  NEXT(GetDeviceQueue)(device, 0, 0, &chain->queue);
  adopt(device, chain->queue);
  const VkImageCreateInfo image{.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                .imageType = VK_IMAGE_TYPE_2D,
                                .format = info->imageFormat,
                                .extent = {info->imageExtent.width, info->imageExtent.height, 1},
                                .mipLevels = 1,
                                .arrayLayers = 1,
                                .samples = VK_SAMPLE_COUNT_1_BIT,
                                .usage = info->imageUsage};
  for (std::size_t index = 0; index < chain->images.size(); ++index) {
    NEXT(CreateImage)(device, &image, nullptr, &chain->images[index]);
    VkMemoryRequirements needs;
    NEXT(GetImageMemoryRequirements)(device, chain->images[index], &needs);
    VkMemoryAllocateInfo memory{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size};
    std::uint32_t& type = memory.memoryTypeIndex;
    while ((needs.memoryTypeBits >> type & 1) == 0 ||
           (types.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT) == 0) {
      ++type;
    }
    NEXT(AllocateMemory)(device, &memory, nullptr, &chain->memory[index]);
    NEXT(BindImageMemory)(device, chain->images[index], chain->memory[index], 0);
  }
  *handle = reinterpret_cast<VkSwapchainKHR>(chain);
  return VK_SUCCESS;
}

void DestroySwapchainKHR(VkDevice device, VkSwapchainKHR handle, const VkAllocationCallbacks*) {
  if (handle == VK_NULL_HANDLE) return;
  for (VkImage image : open(handle).images) NEXT(DestroyImage)(device, image, nullptr);
  for (VkDeviceMemory memory : open(handle).memory) NEXT(FreeMemory)(device, memory, nullptr);
  delete &open(handle);
}

VkResult GetSwapchainImagesKHR(VkDevice, VkSwapchainKHR handle, std::uint32_t* count, VkImage* images) {
  *count = open(handle).images.size();
  if (images != nullptr) std::ranges::copy(open(handle).images, images);
  return VK_SUCCESS;
}

VkResult AcquireNextImageKHR(VkDevice device, VkSwapchainKHR handle, std::uint64_t, VkSemaphore semaphore,
                             VkFence, std::uint32_t* index) {
  Swapchain& chain = open(handle);
  *index = chain.acquired++ % chain.images.size();
  const VkSubmitInfo signal{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .signalSemaphoreCount = 1, .pSignalSemaphores = &semaphore};
  return NEXT(QueueSubmit)(chain.queue, 1, &signal, VK_NULL_HANDLE);
}

VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR* info) {
  const Swapchain& chain = open(info->pSwapchains[0]);
  VkDevice device = chain.device;
  const std::vector<VkPipelineStageFlags> stages(info->waitSemaphoreCount,
                                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  const VkSubmitInfo wait{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, info->waitSemaphoreCount,
                          info->pWaitSemaphores, stages.data()};
  const VkResult result = NEXT(QueueSubmit)(queue, 1, &wait, VK_NULL_HANDLE);
  return plays("out-of-date") && chain.acquired % 5 == 0 ? VK_ERROR_OUT_OF_DATE_KHR : result;
}

// ---- identity ----

void GetPhysicalDeviceProperties2(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2* properties) {
  below->GetPhysicalDeviceProperties2(gpu, properties);
  if (const auto* ids = find_in_chain<VkPhysicalDeviceIDProperties>(
          properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES)) {
    const std::uint8_t uuid[VK_UUID_SIZE] = {1};
    std::ranges::copy(uuid, const_cast<VkPhysicalDeviceIDProperties*>(ids)->deviceUUID);
  }
}

// ---- semaphores ----

std::map<VkSemaphore, std::jthread> relays;

VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice gpu, const char* layer, std::uint32_t* count,
                                            VkExtensionProperties* extensions) {
  if (extensions != nullptr) --*count;
  const VkResult result = below->EnumerateDeviceExtensionProperties(gpu, layer, count, extensions);
  if (extensions != nullptr) extensions[*count] = {VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME, 1};
  ++*count;
  return result;
}

void GetPhysicalDeviceExternalSemaphoreProperties(VkPhysicalDevice,
                                                  const VkPhysicalDeviceExternalSemaphoreInfo*,
                                                  VkExternalSemaphoreProperties* properties) {
  properties->externalSemaphoreFeatures = VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT;
}

VkResult CreateSemaphore(VkDevice device, const VkSemaphoreCreateInfo* info, const VkAllocationCallbacks*,
                         VkSemaphore* semaphore) {
  VkSemaphoreCreateInfo plain = *info;
  if (const auto* exporting = find_in_chain<VkExportSemaphoreCreateInfo>(
          info->pNext, VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO)) {
    plain.pNext = exporting->pNext;
  }
  return NEXT(CreateSemaphore)(device, &plain, nullptr, semaphore);
}

// A thread raises whichever of the semaphore and the file's first word is behind the other.
VkResult GetSemaphoreFdKHR(VkDevice device, const VkSemaphoreGetFdInfoKHR* info, int* file) {
  *file = memfd_create("semaphore", MFD_CLOEXEC);
  if (ftruncate(*file, sizeof(std::uint64_t)) != 0) return VK_ERROR_OUT_OF_HOST_MEMORY;
  void* mapping = mmap(nullptr, sizeof(std::uint64_t), PROT_READ | PROT_WRITE, MAP_SHARED, *file, 0);
  relays[info->semaphore] = std::jthread([=, semaphore = info->semaphore](const std::stop_token& stop) {
    const std::atomic_ref word(*static_cast<std::uint64_t*>(mapping));
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
      std::uint64_t value = 0;
      NEXT(GetSemaphoreCounterValueKHR)(device, semaphore, &value);
      const VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore, word};
      if (signal.value > value) NEXT(SignalSemaphoreKHR)(device, &signal);
      if (signal.value < value) word = value;
    }
    munmap(mapping, sizeof(std::uint64_t));
  });
  return VK_SUCCESS;
}

void DestroySemaphore(VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks*) {
  relays.erase(semaphore);
  NEXT(DestroySemaphore)(device, semaphore, nullptr);
}

// ---- the loader's interface ----

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name);

PFN_vkVoidFunction own_call(std::string_view name) {
#define OFFER(part, call) \
  if (name == "vk" #call && (*(part) == 0 || plays(part))) return reinterpret_cast<PFN_vkVoidFunction>(call)
  OFFER("", CreateInstance);
  OFFER("", CreateDevice);
  OFFER("", GetDeviceProcAddr);
  OFFER("offscreen", GetPhysicalDeviceSurfaceCapabilitiesKHR);
  OFFER("offscreen", CreateSwapchainKHR);
  OFFER("offscreen", DestroySwapchainKHR);
  OFFER("offscreen", GetSwapchainImagesKHR);
  OFFER("offscreen", AcquireNextImageKHR);
  OFFER("offscreen", QueuePresentKHR);
  OFFER("identity", GetPhysicalDeviceProperties2);
  OFFER("semaphores", EnumerateDeviceExtensionProperties);
  OFFER("semaphores", GetPhysicalDeviceExternalSemaphoreProperties);
  OFFER("semaphores", CreateSemaphore);
  OFFER("semaphores", GetSemaphoreFdKHR);
  OFFER("semaphores", DestroySemaphore);
  return nullptr;
}

PFN_vkVoidFunction GetDeviceProcAddr(VkDevice device, const char* name) {
  const PFN_vkVoidFunction own = own_call(name);
  return own != nullptr ? own : next_device_call(device, name);
}

PFN_vkVoidFunction GetInstanceProcAddr(VkInstance instance, const char* name) {
  const PFN_vkVoidFunction own = own_call(name);
  return own != nullptr ? own : below->find(instance, name);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* interface) {
  interface->pfnGetInstanceProcAddr = GetInstanceProcAddr;
  interface->pfnGetDeviceProcAddr = GetDeviceProcAddr;
  return VK_SUCCESS;
}
