// vulkan-1.dll with what a Windows driver has and Wine's lacks: the game's LUID, and imports of the handles
// that supply_shared_handles() gives. Memory comes in as a host pointer, and the CPU bridges fences.
#include <d3d12.h>

#include <cstring>
#include <map>

#include "base/vulkan.hpp"
#include "driver_standin.hpp"
#include "hook.hpp"

// After windows.h.
#include <vulkan/vulkan_win32.h>

namespace {

using relume::vulkan::find_in_chain;
using namespace relume::test::driver;

constexpr auto host_pointer = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
constexpr const char* added[] = {VK_KHR_EXTERNAL_MEMORY_WIN32_EXTENSION_NAME,
                                 VK_KHR_EXTERNAL_SEMAPHORE_WIN32_EXTENSION_NAME};
VkInstance relumes_instance = VK_NULL_HANDLE;
std::vector<VkPhysicalDevice> gpus;
std::map<VkSemaphore, ID3D12Fence*> fences;
std::atomic<bool> is_in_job = false;

template <class Call>
Call wines(const char* name) {
  static const HMODULE module = LoadLibraryA("winevulkan.dll");
  return relume::test::find<std::remove_pointer_t<Call>>(module, name);
}
#define WINES(call) wines<PFN_##call>(#call)

int index_of(VkPhysicalDevice gpu) { return std::ranges::find(gpus, gpu) - gpus.begin(); }

// Wine's own Direct3D 12 comes this way too, and is passed on.
VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks*,
                         VkInstance* instance) {
  const VkResult result = WINES(vkCreateInstance)(info, nullptr, instance);
  const char* engine = info->pApplicationInfo->pEngineName;
  if (result != VK_SUCCESS || engine == nullptr || std::string_view(engine) != "relume") return result;
  relumes_instance = *instance;
  // Wine has one GPU, but each instance has another handle for it.
  gpus.resize(architectures().size());
  for (VkPhysicalDevice& gpu : gpus) {
    VkInstance owner = *instance;
    if (&gpu != gpus.data()) WINES(vkCreateInstance)(info, nullptr, &owner);
    std::uint32_t one = 1;
    WINES(vkEnumeratePhysicalDevices)(owner, &one, &gpu);
  }
  return result;
}

VkResult list_gpus(VkInstance, std::uint32_t* count, VkPhysicalDevice* all) {
  if (all != nullptr) std::ranges::copy(gpus, all);
  return *count = gpus.size(), VK_SUCCESS;
}

VkResult list_extensions(VkPhysicalDevice gpu, const char* layer, std::uint32_t* count,
                         VkExtensionProperties* all) {
  const VkResult result = WINES(vkEnumerateDeviceExtensionProperties)(gpu, layer, count, all);
  for (const char* name : added) {
    if (all != nullptr) std::memcpy(all[*count].extensionName, name, std::strlen(name) + 1);
    ++*count;
  }
  return result;
}

void describe(VkPhysicalDevice gpu, VkPhysicalDeviceProperties2* properties) {
  WINES(vkGetPhysicalDeviceProperties2)(gpu, properties);
  auto* ids = const_cast<VkPhysicalDeviceIDProperties*>(find_in_chain<VkPhysicalDeviceIDProperties>(
      properties->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES));
  if (ids == nullptr) return;
  const long long luid = luid_of(index_of(gpu));
  std::memcpy(ids->deviceLUID, &luid, sizeof luid);
  ids->deviceLUIDValid = VK_TRUE;
}

void describe_sharing(VkPhysicalDevice, const VkPhysicalDeviceExternalBufferInfo* use,
                      VkExternalBufferProperties* sharing) {
  const bool is_known = use->handleType == VK_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE_BIT;
  sharing->externalMemoryProperties.externalMemoryFeatures =
      is_known ? VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT : 0;
}

VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* given, const VkAllocationCallbacks*,
                       VkDevice* device) {
  stall();
  if (!is_games(index_of(gpu))) return VK_ERROR_INITIALIZATION_FAILED;
  std::vector names(given->ppEnabledExtensionNames,
                    given->ppEnabledExtensionNames + given->enabledExtensionCount);
  const auto is_added = [](std::string_view name) { return std::ranges::count(added, name) > 0; };
  if (std::erase_if(names, is_added) != std::size(added)) return VK_ERROR_EXTENSION_NOT_PRESENT;
  names.push_back(VK_EXT_EXTERNAL_MEMORY_HOST_EXTENSION_NAME);
  VkDeviceCreateInfo info = *given;
  info.enabledExtensionCount = names.size();
  info.ppEnabledExtensionNames = names.data();
  return WINES(vkCreateDevice)(gpu, &info, nullptr, device);
}

VkResult describe_handle(VkDevice, VkExternalMemoryHandleTypeFlagBits, HANDLE,
                         VkMemoryWin32HandlePropertiesKHR* properties) {
  return properties->memoryTypeBits = 1, VK_SUCCESS;
}

VkResult allocate(VkDevice device, const VkMemoryAllocateInfo* given, const VkAllocationCallbacks*,
                  VkDeviceMemory* memory) {
  const auto* imported = find_in_chain<VkImportMemoryWin32HandleInfoKHR>(
      given->pNext, VK_STRUCTURE_TYPE_IMPORT_MEMORY_WIN32_HANDLE_INFO_KHR);
  if (imported == nullptr) return ++allocations, WINES(vkAllocateMemory)(device, given, nullptr, memory);
  if (find_in_chain<void>(given->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO) == nullptr)
    return VK_ERROR_INVALID_EXTERNAL_HANDLE;
  ++imports;
  imported_bytes += static_cast<long long>(given->allocationSize);
  const VkImportMemoryHostPointerInfoEXT pointer{VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
                                                 nullptr, host_pointer, pointer_in(imported->handle)};
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &pointer, given->allocationSize};
  return WINES(vkAllocateMemory)(device, &info, nullptr, memory);
}

VkResult import_fence(VkDevice, const VkImportSemaphoreWin32HandleInfoKHR* info) {
  if (info->handleType != VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE_BIT)
    return VK_ERROR_INVALID_EXTERNAL_HANDLE;
  return fences[info->semaphore] = static_cast<ID3D12Fence*>(pointer_in(info->handle)), VK_SUCCESS;
}

// A job starts with a timestamp, and ends when its timestamps are read.
void write_timestamp(VkCommandBuffer commands, VkPipelineStageFlagBits stage, VkQueryPool pool,
                     std::uint32_t query) {
  if (!is_in_job.exchange(true)) delay_job();
  WINES(vkCmdWriteTimestamp)(commands, stage, pool, query);
}

VkResult read_timestamps(VkDevice device, VkQueryPool pool, std::uint32_t first, std::uint32_t count,
                         std::size_t bytes, void* results, VkDeviceSize stride, VkQueryResultFlags flags) {
  is_in_job = false;
  return WINES(vkGetQueryPoolResults)(device, pool, first, count, bytes, results, stride, flags);
}

void dispatch(VkCommandBuffer commands, std::uint32_t x, std::uint32_t y, std::uint32_t z) {
  if (!plays("mute")) WINES(vkCmdDispatch)(commands, x, y, z);
}

VkResult submit(VkQueue queue, std::uint32_t /*one*/, const VkSubmitInfo* given, VkFence fence) {
  if (plays("submit")) return VK_ERROR_DEVICE_LOST;
  const auto* values = static_cast<const VkTimelineSemaphoreSubmitInfo*>(given->pNext);
  while (given->waitSemaphoreCount > 0 &&
         fences.at(*given->pWaitSemaphores)->GetCompletedValue() < *values->pWaitSemaphoreValues)
    Sleep(1);
  const VkSubmitInfo work{.sType = given->sType,
                          .commandBufferCount = given->commandBufferCount,
                          .pCommandBuffers = given->pCommandBuffers};
  const VkResult result = WINES(vkQueueSubmit)(queue, 1, &work, fence);
  if (given->signalSemaphoreCount == 0) return result;
  WINES(vkQueueWaitIdle)(queue);
  fences.at(*given->pSignalSemaphores)->Signal(*values->pSignalSemaphoreValues);
  return result;
}

#define REPLACE(call, function)        \
  if (std::string_view(name) == #call) \
  return reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_##call>(function))

PFN_vkVoidFunction find_device_call(VkDevice device, const char* name) {
  REPLACE(vkGetMemoryWin32HandlePropertiesKHR, describe_handle);
  REPLACE(vkAllocateMemory, allocate);
  REPLACE(vkImportSemaphoreWin32HandleKHR, import_fence);
  REPLACE(vkCmdWriteTimestamp, write_timestamp);
  REPLACE(vkGetQueryPoolResults, read_timestamps);
  REPLACE(vkCmdDispatch, dispatch);
  REPLACE(vkQueueSubmit, submit);
  return WINES(vkGetDeviceProcAddr)(device, name);
}

}  // namespace

extern "C" __declspec(dllexport) void standin_print_counters() { print_counters(); }

extern "C" __declspec(dllexport) PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance,
                                                                          const char* name) {
  REPLACE(vkCreateInstance, create_instance);
  if (instance != relumes_instance) return WINES(vkGetInstanceProcAddr)(instance, name);
  REPLACE(vkEnumeratePhysicalDevices, list_gpus);
  REPLACE(vkEnumerateDeviceExtensionProperties, list_extensions);
  REPLACE(vkGetPhysicalDeviceProperties2, describe);
  REPLACE(vkGetPhysicalDeviceExternalBufferProperties, describe_sharing);
  REPLACE(vkCreateDevice, create_device);
  REPLACE(vkGetDeviceProcAddr, find_device_call);
  return WINES(vkGetInstanceProcAddr)(instance, name);
}
