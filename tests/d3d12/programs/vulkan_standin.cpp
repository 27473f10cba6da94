// vulkan-1.dll with what a Windows driver has and Wine's lacks: the game's LUID, and imports of the handles
// that supply_shared_handles() gives. Memory comes in as a host pointer, and the CPU bridges fences.
#include <d3d12.h>

#include <cstdlib>
#include <cstring>
#include <map>

#include "base/vulkan.hpp"
#include "hook.hpp"

// After windows.h.
#include <vulkan/vulkan_win32.h>

namespace {

using relume::vulkan::find_in_chain;

constexpr auto host_pointer = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;
constexpr const char* added[] = {VK_KHR_EXTERNAL_MEMORY_WIN32_EXTENSION_NAME,
                                 VK_KHR_EXTERNAL_SEMAPHORE_WIN32_EXTENSION_NAME};
VkInstance relumes_instance = VK_NULL_HANDLE;
std::map<VkSemaphore, ID3D12Fence*> fences;

template <class Call>
Call wines(const char* name) {
  static const HMODULE module = LoadLibraryA("winevulkan.dll");
  return relume::test::find<std::remove_pointer_t<Call>>(module, name);
}
#define WINES(call) wines<PFN_##call>(#call)

void* object_of(HANDLE handle) { return *static_cast<void**>(MapViewOfFile(handle, FILE_MAP_READ, 0, 0, 0)); }

// Wine's own Direct3D 12 comes this way too, and is passed on.
VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks*,
                         VkInstance* instance) {
  const VkResult result = WINES(vkCreateInstance)(info, nullptr, instance);
  const char* engine = info->pApplicationInfo->pEngineName;
  if (engine != nullptr && std::string_view(engine) == "relume") relumes_instance = *instance;
  return result;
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
  char text[64];
  if (ids == nullptr || GetEnvironmentVariableA("HIP_STANDIN_LUID", text, sizeof text) == 0) return;
  const long long luid = std::strtoll(std::strchr(text, ' '), nullptr, 10);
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
  if (imported == nullptr) return WINES(vkAllocateMemory)(device, given, nullptr, memory);
  if (find_in_chain<void>(given->pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO) == nullptr)
    return VK_ERROR_INVALID_EXTERNAL_HANDLE;
  const VkImportMemoryHostPointerInfoEXT pointer{VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT,
                                                 nullptr, host_pointer, object_of(imported->handle)};
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &pointer, given->allocationSize};
  return WINES(vkAllocateMemory)(device, &info, nullptr, memory);
}

VkResult import_fence(VkDevice, const VkImportSemaphoreWin32HandleInfoKHR* info) {
  if (info->handleType != VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE_BIT)
    return VK_ERROR_INVALID_EXTERNAL_HANDLE;
  return fences[info->semaphore] = static_cast<ID3D12Fence*>(object_of(info->handle)), VK_SUCCESS;
}

VkResult submit(VkQueue queue, std::uint32_t /*one*/, const VkSubmitInfo* given, VkFence fence) {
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
  REPLACE(vkQueueSubmit, submit);
  return WINES(vkGetDeviceProcAddr)(device, name);
}

}  // namespace

extern "C" __declspec(dllexport) PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance instance,
                                                                          const char* name) {
  REPLACE(vkCreateInstance, create_instance);
  if (instance != relumes_instance) return WINES(vkGetInstanceProcAddr)(instance, name);
  REPLACE(vkEnumerateDeviceExtensionProperties, list_extensions);
  REPLACE(vkGetPhysicalDeviceProperties2, describe);
  REPLACE(vkGetPhysicalDeviceExternalBufferProperties, describe_sharing);
  REPLACE(vkCreateDevice, create_device);
  REPLACE(vkGetDeviceProcAddr, find_device_call);
  return WINES(vkGetInstanceProcAddr)(instance, name);
}
