#include <bit>

#include "backends/vulkan/imports.hpp"
#include "base/windows.hpp"

// After windows.h.
#include <vulkan/vulkan_win32.h>

namespace relume::vulkan::compute {
namespace {

template <class Call>
Call find_call(const DeviceCalls& vk, const char* name) {
  const PFN_vkVoidFunction call = vk.find(vk.handle, name);
  if (call == nullptr)
    fail(Fault::unsupported, "this Vulkan device cannot share with Direct3D: it lacks {}", name);
  return reinterpret_cast<Call>(call);
}

}  // namespace

std::vector<const char*> import_extensions(const PhysicalDevice& gpu) {
  std::vector<const char*> names{VK_KHR_EXTERNAL_MEMORY_WIN32_EXTENSION_NAME,
                                 VK_KHR_EXTERNAL_SEMAPHORE_WIN32_EXTENSION_NAME};
  if (!std::ranges::all_of(names,
                           [&](const char* name) { return has_extension(gpu.instance, gpu.handle, name); }))
    names.clear();
  return names;
}

Allocation import_buffer(const Context& context, const ExternalMemory& memory, VkBufferUsageFlags usage) {
  const DeviceCalls& vk = context.vk();
  const auto describe =
      find_call<PFN_vkGetMemoryWin32HandlePropertiesKHR>(vk, "vkGetMemoryWin32HandlePropertiesKHR");
  const bool is_heap = memory.type == MemoryHandleType::d3d12_heap;
  const auto type = is_heap ? VK_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_HEAP_BIT
                            : VK_EXTERNAL_MEMORY_HANDLE_TYPE_D3D12_RESOURCE_BIT;
  const VkPhysicalDeviceExternalBufferInfo use{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO,
                                               nullptr, 0, usage, type};
  VkExternalBufferProperties sharing{VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
  context.gpu().instance.GetPhysicalDeviceExternalBufferProperties(context.gpu().handle, &use, &sharing);
  if ((!is_heap && memory.type != MemoryHandleType::d3d12_resource) ||
      (sharing.externalMemoryProperties.externalMemoryFeatures & VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT) ==
          0)
    fail(Fault::unsupported, "this Vulkan device cannot import that kind of memory");

  Allocation allocation;
  const VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
                                                  nullptr, type};
  allocation.buffer =
      make(vk.handle, vk.CreateBuffer, vk.DestroyBuffer,
           {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, &external, 0, memory.bytes, usage}, "make a buffer");
  VkMemoryRequirements needs{};
  vk.GetBufferMemoryRequirements(vk.handle, allocation.buffer.get(), &needs);
  const auto handle = reinterpret_cast<HANDLE>(memory.handle);
  VkMemoryWin32HandlePropertiesKHR offered{VK_STRUCTURE_TYPE_MEMORY_WIN32_HANDLE_PROPERTIES_KHR};
  check(describe(vk.handle, type, handle, &offered), "look at shared memory");
  const std::uint32_t types = needs.memoryTypeBits & offered.memoryTypeBits;
  if (types == 0) fail(Fault::unsupported, "Vulkan has no kind of memory for the shared buffer");

  const VkMemoryDedicatedAllocateInfo dedicated{VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO, nullptr,
                                                VK_NULL_HANDLE, allocation.buffer.get()};
  const VkImportMemoryWin32HandleInfoKHR imported{VK_STRUCTURE_TYPE_IMPORT_MEMORY_WIN32_HANDLE_INFO_KHR,
                                                  is_heap ? nullptr : &dedicated, type, handle};
  const VkMemoryAllocateFlagsInfo addressed{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, &imported,
                                            VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  allocation.memory = make(
      vk.handle, vk.AllocateMemory, vk.FreeMemory,
      {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressed, is_heap ? memory.allocation_bytes : needs.size,
       static_cast<std::uint32_t>(std::countr_zero(types))},
      "import memory");
  check(vk.BindBufferMemory(vk.handle, allocation.buffer.get(), allocation.memory.get(), memory.offset),
        "bind shared memory");
  return allocation;
}

std::unique_ptr<ImportedFence> import_fence(const std::shared_ptr<Context>& context, SemaphoreHandleType type,
                                            std::intptr_t handle) {
  const DeviceCalls& vk = context->vk();
  const auto import = find_call<PFN_vkImportSemaphoreWin32HandleKHR>(vk, "vkImportSemaphoreWin32HandleKHR");
  if (type != SemaphoreHandleType::d3d12_fence)
    fail(Fault::unsupported, "this Vulkan device imports only Direct3D's fences");
  auto fence = std::make_unique<ImportedFence>();
  const VkSemaphoreTypeCreateInfo timeline{VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, nullptr,
                                           VK_SEMAPHORE_TYPE_TIMELINE};
  fence->context = context;
  fence->handle = make(vk.handle, vk.CreateSemaphore, vk.DestroySemaphore,
                       {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &timeline}, "make a semaphore");
  const VkImportSemaphoreWin32HandleInfoKHR info{VK_STRUCTURE_TYPE_IMPORT_SEMAPHORE_WIN32_HANDLE_INFO_KHR,
                                                 nullptr,
                                                 fence->handle.get(),
                                                 0,
                                                 VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_D3D12_FENCE_BIT,
                                                 reinterpret_cast<HANDLE>(handle)};
  check(import(vk.handle, &info), "import a fence");
  return fence;
}

}  // namespace relume::vulkan::compute
