// A layer that sits below relume's and supplies what lavapipe, or a GPU with no display, lacks. Each word in
// VULKAN_STANDIN turns on one part:
//
//   offscreen        swap chains of any format, made of plain images. Any number is a surface
//   out-of-date      every fifth present of those reports VK_ERROR_OUT_OF_DATE_KHR
//   waits            each wait of the layer's on the program's thread is printed
//   short-of-memory  the first allocation of several megabytes fails
//   identity         the GPU is a Radeon with the UUID of the HIP stand-in's first device
//   nvidia           the GPU is NVIDIA's
//   semaphores       timeline semaphores are exported as the files that the HIP stand-in imports
//
// It prints what the tests ask about, and each breach of a rule that Debian 12's validation cannot see.
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <shared_mutex>
#include <thread>
#include <utility>
#include <vector>

#include <vulkan/vk_layer.h>

#include "base/vulkan.hpp"

#define NEXT(name) reinterpret_cast<PFN_vk##name>(next_device_call(device, "vk" #name))

namespace {

using relume::vulkan::find_in_chain;

std::optional<relume::vulkan::InstanceCalls> below;
VkPhysicalDeviceMemoryProperties types;
PFN_vkGetDeviceProcAddr next_device_call;
PFN_vkSetDeviceLoaderData adopt;
PFN_vkQueueSubmit next_submit;

// A driver needs no queue to hand out an image, but we do. Only that use excludes the others, so validation
// still sees any two of those meet.
std::shared_mutex queue_mutex;

bool plays(const char* part) {
  const char* parts = std::getenv("VULKAN_STANDIN");
  return parts != nullptr && std::strstr(parts, part) != nullptr;
}

void require(bool holds, const char* rule) {
  if (!holds) std::fprintf(stderr, "Validation by the stand-in: %s\n", rule);
}

// The file of an exported semaphore: its value, and the highest that the HIP stand-in was told to signal.
struct Shared {
  std::atomic<std::uint64_t> value;
  std::atomic<std::uint64_t> pending;
};

struct Relay {
  Shared* shared = nullptr;
  std::uint64_t awaited = 0;  // by a queue
  std::jthread thread;
};

std::mutex relays_mutex;
std::map<VkSemaphore, Relay> relays;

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
  // VkPhysicalDeviceVulkan14Features, whose last member is pushDescriptor.
  if (const auto* features = find_in_chain<VkBool32>(info->pNext, static_cast<VkStructureType>(55))) {
    require(features[24] != VK_FALSE ||
                std::ranges::count(names, std::string_view("VK_KHR_push_descriptor")) == 0,
            "VUID-VkDeviceCreateInfo-ppEnabledExtensionNames-10858");
  }
  VkDeviceCreateInfo reduced = *info;
  reduced.enabledExtensionCount = names.size();
  reduced.ppEnabledExtensionNames = names.data();
  below->GetPhysicalDeviceMemoryProperties(gpu, &types);
  const auto create = reinterpret_cast<PFN_vkCreateDevice>(below->find(below->handle, "vkCreateDevice"));
  const VkResult result = create(gpu, &reduced, nullptr, device);
  if (result == VK_SUCCESS)
    next_submit = reinterpret_cast<PFN_vkQueueSubmit>(next_device_call(*device, "vkQueueSubmit"));
  return result;
}

// ---- offscreen ----

struct Swapchain {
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
  auto* chain = new Swapchain;
  NEXT(GetDeviceQueue)(device, 0, 0, &chain->queue);
  adopt(device, chain->queue);
  const auto* extended =
      find_in_chain<VkImageUsageFlags>(info->pNext, static_cast<VkStructureType>(1000668002));
  const VkImageUsageFlags usage = extended != nullptr ? extended[4] : info->imageUsage;
  std::printf("swapchain %s storage usage\n", (usage & VK_IMAGE_USAGE_STORAGE_BIT) != 0 ? "with" : "without");
  const bool is_mutable = (info->flags & VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR) != 0;
  const VkImageCreateInfo image{
      .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
      .flags =
          is_mutable ? VkFlags{VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT | VK_IMAGE_CREATE_EXTENDED_USAGE_BIT} : 0,
      .imageType = VK_IMAGE_TYPE_2D,
      .format = info->imageFormat,
      .extent = {info->imageExtent.width, info->imageExtent.height, 1},
      .mipLevels = 1,
      .arrayLayers = 1,
      .samples = VK_SAMPLE_COUNT_1_BIT,
      .usage = usage};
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

VkResult AcquireNextImageKHR(VkDevice, VkSwapchainKHR handle, std::uint64_t, VkSemaphore semaphore, VkFence,
                             std::uint32_t* index) {
  Swapchain& chain = open(handle);
  *index = chain.acquired++ % chain.images.size();
  const VkSubmitInfo signal{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .signalSemaphoreCount = 1, .pSignalSemaphores = &semaphore};
  const std::scoped_lock lock(queue_mutex);
  return next_submit(chain.queue, 1, &signal, VK_NULL_HANDLE);
}

VkResult QueuePresentKHR(VkQueue queue, const VkPresentInfoKHR* info) {
  const Swapchain& chain = open(info->pSwapchains[0]);
  if (info->pNext != nullptr) {
    std::printf("present with");
    for (const auto* link = static_cast<const VkBaseInStructure*>(info->pNext); link != nullptr;
         link = link->pNext) {
      std::printf(" %d", link->sType);
    }
    std::printf("\n");
  }
  for (const std::scoped_lock lock(relays_mutex); const auto& [semaphore, relay] : relays) {
    require(relay.awaited <= std::max<std::uint64_t>(relay.shared->value, relay.shared->pending),
            "VUID-vkQueuePresentKHR-pWaitSemaphores-03268");
  }
  const std::vector<VkPipelineStageFlags> stages(info->waitSemaphoreCount,
                                                 VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
  const VkSubmitInfo wait{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, info->waitSemaphoreCount,
                          info->pWaitSemaphores, stages.data()};
  const VkResult result = next_submit(queue, 1, &wait, VK_NULL_HANDLE);
  return plays("out-of-date") && chain.acquired % 5 == 0 ? VK_ERROR_OUT_OF_DATE_KHR : result;
}

// ---- waits ----

// The viewer's own waits have no limit.
VkResult WaitForFences(VkDevice device, std::uint32_t count, const VkFence* fences, VkBool32 all,
                       std::uint64_t limit) {
  if (limit != 0 && limit != UINT64_MAX && gettid() == getpid()) std::printf("the layer waited\n");
  return NEXT(WaitForFences)(device, count, fences, all, limit);
}

// ---- short-of-memory ----

VkResult AllocateMemory(VkDevice device, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks*,
                        VkDeviceMemory* memory) {
  static bool has_failed = false;
  if (info->allocationSize > 4 << 20 && !std::exchange(has_failed, true))
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return NEXT(AllocateMemory)(device, info, nullptr, memory);
}

// ---- identity, nvidia ----

void GetPhysicalDeviceProperties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties* properties) {
  below->GetPhysicalDeviceProperties(gpu, properties);
  properties->vendorID = plays("nvidia") ? 0x10DE : 0x1002;
}

VkResult GetMemoryFdKHR(VkDevice device, const VkMemoryGetFdInfoKHR* info, int* file) {
  std::printf("exported memory\n");
  return NEXT(GetMemoryFdKHR)(device, info, file);
}

void GetPhysicalDeviceProperties2(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2* properties) {
  below->GetPhysicalDeviceProperties2(gpu, properties);
  if (const auto* ids = find_in_chain<VkPhysicalDeviceIDProperties>(
          properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES)) {
    const std::uint8_t uuid[VK_UUID_SIZE] = {1};
    std::ranges::copy(uuid, const_cast<VkPhysicalDeviceIDProperties*>(ids)->deviceUUID);
  }
}

// ---- semaphores ----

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
  if (ftruncate(*file, sizeof(Shared)) != 0) return VK_ERROR_OUT_OF_HOST_MEMORY;
  auto* shared =
      static_cast<Shared*>(mmap(nullptr, sizeof(Shared), PROT_READ | PROT_WRITE, MAP_SHARED, *file, 0));
  const auto relay = [=, semaphore = info->semaphore](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
      std::uint64_t value = 0;
      NEXT(GetSemaphoreCounterValueKHR)(device, semaphore, &value);
      std::uint64_t theirs = shared->value;
      const VkSemaphoreSignalInfo signal{VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, nullptr, semaphore, theirs};
      if (theirs > value) NEXT(SignalSemaphoreKHR)(device, &signal);
      if (theirs < value) shared->value.compare_exchange_strong(theirs, value);
    }
    munmap(shared, sizeof(Shared));
  };
  const std::scoped_lock lock(relays_mutex);
  relays[info->semaphore] = {shared, 0, std::jthread(relay)};
  return VK_SUCCESS;
}

VkResult QueueSubmit(VkQueue queue, std::uint32_t count, const VkSubmitInfo* work, VkFence fence) {
  const auto* values = find_in_chain<VkTimelineSemaphoreSubmitInfo>(
      count > 0 ? work->pNext : nullptr, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  if (!plays("semaphores")) values = nullptr;
  for (std::uint32_t at = 0; values != nullptr && at < values->waitSemaphoreValueCount; ++at) {
    const std::scoped_lock lock(relays_mutex);
    relays.at(work->pWaitSemaphores[at]).awaited = values->pWaitSemaphoreValues[at];
  }
  const std::shared_lock lock(queue_mutex);
  return next_submit(queue, count, work, fence);
}

VkResult SignalSemaphoreKHR(VkDevice, const VkSemaphoreSignalInfo* signal) {
  const std::scoped_lock lock(relays_mutex);
  Shared& shared = *relays.at(signal->semaphore).shared;
  require(shared.pending <= shared.value || signal->value < shared.pending,
          "VUID-VkSemaphoreSignalInfo-value-03259");
  if (shared.value < signal->value) shared.value = signal->value;
  return VK_SUCCESS;
}

void DestroySemaphore(VkDevice device, VkSemaphore semaphore, const VkAllocationCallbacks*) {
  const std::scoped_lock lock(relays_mutex);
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
  OFFER("offscreen", QueueSubmit);
  OFFER("waits", WaitForFences);
  OFFER("short-of-memory", AllocateMemory);
  OFFER("identity", GetPhysicalDeviceProperties);
  OFFER("identity", GetPhysicalDeviceProperties2);
  OFFER("identity", GetMemoryFdKHR);
  OFFER("nvidia", GetPhysicalDeviceProperties);
  OFFER("semaphores", QueueSubmit);
  OFFER("semaphores", SignalSemaphoreKHR);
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
