#include "vulkan/own_calls.hpp"

#include "vulkan/registry.hpp"

namespace relume::vulkan {
namespace {

template <class Call>
struct Locking;

template <class... Rest>
struct Locking<VkResult (*)(VkQueue, Rest...)> {
  template <PFN_vkVoidFunction Device::* next>
  static VKAPI_ATTR VkResult VKAPI_CALL call(VkQueue queue, Rest... rest) {
    const Device& device = Devices::all().at(queue);
    const auto lock = device.shared_queue->lock(queue);
    return reinterpret_cast<VkResult (*)(VkQueue, Rest...)>(device.*next)(queue, rest...);
  }
};

VKAPI_ATTR VkResult VKAPI_CALL wait_for_device(VkDevice handle) {
  const Device& device = Devices::all().at(handle);
  const auto lock = device.shared_queue->lock();
  return reinterpret_cast<PFN_vkDeviceWaitIdle>(device.wait_for_device)(handle);
}

// The loader does this for the program's command buffers, and the layers below rely on it.
VKAPI_ATTR VkResult VKAPI_CALL allocate_commands(VkDevice handle, const VkCommandBufferAllocateInfo* request,
                                                 VkCommandBuffer* commands) {
  const Device& device = Devices::all().at(handle);
  VkResult result = device.calls.AllocateCommandBuffers(handle, request, commands);
  for (std::uint32_t index = 0; result == VK_SUCCESS && index < request->commandBufferCount; ++index)
    result = device.set_loader_data(handle, commands[index]);
  return result;
}

}  // namespace

PFN_vkVoidFunction locking_call(std::string_view name) {
#define RELUME_LOCKING(function, next) \
  if (name == #function)               \
  return reinterpret_cast<PFN_vkVoidFunction>(&Locking<PFN_##function>::call<&Device::next>)
  RELUME_LOCKING(vkQueueSubmit, submit);
  RELUME_LOCKING(vkQueueSubmit2, submit_2);
  RELUME_LOCKING(vkQueueSubmit2KHR, submit_2_khr);
  RELUME_LOCKING(vkQueueBindSparse, bind_sparse);
  RELUME_LOCKING(vkQueuePresentKHR, present);
  RELUME_LOCKING(vkQueueWaitIdle, wait_for_queue);
#undef RELUME_LOCKING
  return name == "vkDeviceWaitIdle" ? reinterpret_cast<PFN_vkVoidFunction>(wait_for_device) : nullptr;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_own_instance_call(VkInstance instance, const char* name) {
  const Instance& known = Instances::all().at(instance);
  const std::string_view wanted = name;
#define RELUME_KNOWN(call) \
  if (wanted == "vk" #call) return reinterpret_cast<PFN_vkVoidFunction>(known.calls.call);
  RELUME_INSTANCE_CALLS(RELUME_KNOWN)
#undef RELUME_KNOWN
  if (wanted == list_matrices_name && known.list_matrices != nullptr) return known.list_matrices;
  return known.find_unknown != nullptr ? known.find_unknown(instance, name) : nullptr;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_own_device_call(VkDevice device, const char* name) {
  if (std::string_view(name) == "vkAllocateCommandBuffers")
    return reinterpret_cast<PFN_vkVoidFunction>(allocate_commands);
  const PFN_vkVoidFunction locking = locking_call(name);
  return locking != nullptr ? locking : Devices::all().at(device).calls.find(device, name);
}

}  // namespace relume::vulkan
