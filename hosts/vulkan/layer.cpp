// The loader's interface: the calls that the layer takes, and the way to the next layer for all others.
#include <algorithm>
#include <string_view>

#include "common/layer_word.hpp"
#include "vulkan/compute_request.hpp"
#include "vulkan/depth/command_table.hpp"
#include "vulkan/depth/hooks.hpp"
#include "vulkan/keyboard.hpp"
#include "vulkan/own_calls.hpp"
#include "vulkan/proxy_word.hpp"
#include "vulkan/registry.hpp"

namespace relume::vulkan {
namespace {

// VkXcbSurfaceCreateInfoKHR and VkXlibSurfaceCreateInfoKHR, without either library's headers.
template <class Window>
struct SurfaceRequest {
  VkStructureType type;
  const void* next;
  VkFlags flags;
  void* connection;
  Window window;
};

// The loader's own structs, which each layer advances for the next.
template <class Link>
Link* find_link(const void* next, VkStructureType type, VkLayerFunction function) {
  const Link* link = find_in_chain<Link>(next, type);
  while (link != nullptr && link->function != function) link = find_in_chain<Link>(link->pNext, type);
  return const_cast<Link*>(link);
}

VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo* request,
                                               const VkAllocationCallbacks* allocator, VkInstance* instance) {
  auto* link = find_link<VkLayerInstanceCreateInfo>(
      request->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const PFN_vkGetInstanceProcAddr find = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
  const PFN_GetPhysicalDeviceProcAddr find_unknown = link->u.pLayerInfo->pfnNextGetPhysicalDeviceProcAddr;
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;

  // The pass needs Vulkan 1.3, under which an older program runs unchanged.
  VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
  if (request->pApplicationInfo != nullptr) application = *request->pApplicationInfo;
  application.apiVersion = std::max(application.apiVersion, VK_API_VERSION_1_3);
  VkInstanceCreateInfo raised = *request;
  raised.pApplicationInfo = &application;

  const auto create = reinterpret_cast<PFN_vkCreateInstance>(find(VK_NULL_HANDLE, "vkCreateInstance"));
  const VkResult result = create(&raised, allocator, instance);
  if (result != VK_SUCCESS) return result;
  const InstanceCalls calls{*instance, find};
  try {
    const auto is = [](const char* name, std::string_view known) { return name != nullptr && name == known; };
    Instances::all().add(
        *instance,
        {calls, is(application.pApplicationName, "gamescope"), is(application.pEngineName, "DXVK"),
         is(application.pEngineName, "mesa zink"),
         is(application.pEngineName, hosts::layer_word::engine_name),
         calls.find(*instance, "vkCreateXcbSurfaceKHR"), calls.find(*instance, "vkCreateXlibSurfaceKHR"),
         calls.find(*instance, list_matrices_name), find_unknown});
  } catch (const std::bad_alloc&) {
    calls.DestroyInstance(*instance, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance instance, const VkAllocationCallbacks* allocator) {
  if (instance != VK_NULL_HANDLE) Instances::all().take(instance).calls.DestroyInstance(instance, allocator);
}

template <class Window, PFN_vkVoidFunction Instance::* next>
VKAPI_ATTR VkResult VKAPI_CALL create_surface(VkInstance instance, const SurfaceRequest<Window>* request,
                                              const VkAllocationCallbacks* allocator, VkSurfaceKHR* surface) {
  try {
    note_window(request->window);
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  const auto create =
      reinterpret_cast<decltype(&create_surface<Window, next>)>(Instances::all().at(instance).*next);
  return create(instance, request, allocator, surface);
}

VKAPI_ATTR VkResult VKAPI_CALL hear_proxy(VkPhysicalDevice /*gpu*/, VkFormat /*format*/, VkImageType /*type*/,
                                          VkImageTiling /*tiling*/, VkImageUsageFlags message,
                                          VkImageCreateFlags /*flags*/, VkImageFormatProperties* answer) {
  *answer = {.maxResourceSize = answer_proxy(message)};
  return VK_SUCCESS;
}

// The request with the pass's features, or why the device must do without.
struct Compute {
  relume_vulkan_gpu gpu;
  std::shared_ptr<const ComputeRequest> request;
  std::string obstacle;

  [[nodiscard]] api::Device adopt(VkDevice handle, VkQueue queue, std::uint32_t family) const {
    if (!request) fail(Fault::unsupported, "{}", obstacle);
    relume_vulkan_device given = relume_vulkan_device_init();
    given.queue_family = family;
    given.gpu = gpu;
    given.device = handle;
    given.request = request->get();
    given.queue = queue;
    given.get_device_proc_addr = find_own_device_call;
    relume_device* adopted = nullptr;
    api::check(relume_vulkan_adopt(&given, &adopted));
    api::Device device;
    device.reset(adopted);
    return device;
  }
};

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* request,
                                             const VkAllocationCallbacks* allocator, VkDevice* device) {
  constexpr VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
  auto* link = find_link<VkLayerDeviceCreateInfo>(request->pNext, type, VK_LAYER_LINK_INFO);
  const auto* loader = find_link<VkLayerDeviceCreateInfo>(request->pNext, type, VK_LOADER_DATA_CALLBACK);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const VkLayerDeviceLink next = *link->u.pLayerInfo;
  link->u.pLayerInfo = next.pNext;

  const Instance& instance = Instances::all().at(physical);
  Adapter adapter;
  std::optional<DeviceRequest> widened;
  Compute compute{{find_own_instance_call, instance.calls.handle, physical}};
  if (loader != nullptr && !instance.is_gamescope && can_present(*request)) {
    try {
      adapter = survey_adapter(instance.calls, physical);
      widened.emplace(*request, adapter);
      compute.request = std::make_shared<const ComputeRequest>(compute.gpu, widened->info());
    } catch (const std::exception& error) {
      compute.obstacle = error.what();
    }
  }

  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      next.pfnNextGetInstanceProcAddr(instance.calls.handle, "vkCreateDevice"));
  if (compute.request && create(physical, &compute.request->info(), allocator, device) != VK_SUCCESS) {
    compute.request = nullptr;
    compute.obstacle = "the driver would not make a device with the pass's features";
  }
  if (!compute.request) {
    const VkResult result = create(physical, widened ? &widened->info() : request, allocator, device);
    if (result != VK_SUCCESS) return result;
  }
  const DeviceCalls calls{*device, next.pfnNextGetDeviceProcAddr};
  try {
    Devices::all().add(*device, {calls, widened ? loader->u.pfnSetDeviceLoaderData : nullptr});
    if (can_present(*request)) note_presenting_device(compute.request != nullptr);
    if (!widened) return VK_SUCCESS;
    Device& added = Devices::all().at(*device);
    if (compute.request) added.depth = std::make_unique<DepthFinder>(calls, adapter, instance.is_zink);
    added.presenter = std::make_unique<Presenter>(Gpu{instance.calls,
                                                      {*device, find_own_device_call},
                                                      adapter,
                                                      instance.is_dxvk,
                                                      std::bind_front(&Compute::adopt, compute, *device)},
                                                  *added.shared_queue, added.depth.get());
  } catch (const std::bad_alloc&) {
    calls.DestroyDevice(*device, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (handle == VK_NULL_HANDLE) return;
  Device& device = Devices::all().at(handle);
  device.presenter.reset();  // first, since its threads look the device up
  if (device.depth) CommandTable::remove(*device.depth);
  device.depth.reset();
  Devices::all().take(handle).calls.DestroyDevice(handle, allocator);
}

VKAPI_ATTR void VKAPI_CALL get_queue(VkDevice handle, std::uint32_t family, std::uint32_t index,
                                     VkQueue* queue) {
  const Device& device = Devices::all().at(handle);
  device.calls.GetDeviceQueue(handle, family, index, queue);
  if (device.presenter) device.presenter->note_queue(*queue, family);
}

VKAPI_ATTR void VKAPI_CALL get_queue_2(VkDevice handle, const VkDeviceQueueInfo2* request, VkQueue* queue) {
  const Device& device = Devices::all().at(handle);
  device.calls.GetDeviceQueue2(handle, request, queue);
  if (device.presenter) device.presenter->note_queue(*queue, request->queueFamilyIndex);
}

VKAPI_ATTR VkResult VKAPI_CALL create_swapchain(VkDevice handle, const VkSwapchainCreateInfoKHR* request,
                                                const VkAllocationCallbacks* allocator,
                                                VkSwapchainKHR* swapchain) {
  const Device& device = Devices::all().at(handle);
  return device.presenter ? device.presenter->create_swapchain(*request, allocator, swapchain)
                          : device.calls.CreateSwapchainKHR(handle, request, allocator, swapchain);
}

VKAPI_ATTR void VKAPI_CALL destroy_swapchain(VkDevice handle, VkSwapchainKHR swapchain,
                                             const VkAllocationCallbacks* allocator) {
  const Device& device = Devices::all().at(handle);
  return device.presenter ? device.presenter->destroy_swapchain(swapchain, allocator)
                          : device.calls.DestroySwapchainKHR(handle, swapchain, allocator);
}

VKAPI_ATTR VkResult VKAPI_CALL present(VkQueue queue, const VkPresentInfoKHR* request) {
  const Device& device = Devices::all().at(queue);
  return device.presenter ? device.presenter->present(queue, *request)
                          : device.calls.QueuePresentKHR(queue, request);
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_device_call(VkDevice device, const char* name);
VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_instance_call(VkInstance instance, const char* name);

#define RELUME_HOOK(call, function) \
  if (name == #call) return reinterpret_cast<PFN_vkVoidFunction>(static_cast<PFN_##call>(function))

PFN_vkVoidFunction device_hook(std::string_view name) {
  RELUME_HOOK(vkGetDeviceProcAddr, find_device_call);
  RELUME_HOOK(vkDestroyDevice, destroy_device);
  RELUME_HOOK(vkGetDeviceQueue, get_queue);
  RELUME_HOOK(vkGetDeviceQueue2, get_queue_2);
  RELUME_HOOK(vkCreateSwapchainKHR, create_swapchain);
  RELUME_HOOK(vkDestroySwapchainKHR, destroy_swapchain);
  RELUME_HOOK(vkQueuePresentKHR, present);
  return locking_call(name);
}

PFN_vkVoidFunction instance_hook(std::string_view name) {
  RELUME_HOOK(vkGetInstanceProcAddr, find_instance_call);
  RELUME_HOOK(vkGetDeviceProcAddr, find_device_call);
  RELUME_HOOK(vkCreateInstance, create_instance);
  RELUME_HOOK(vkDestroyInstance, destroy_instance);
  RELUME_HOOK(vkCreateDevice, create_device);
  return nullptr;
}

#undef RELUME_HOOK

PFN_vkVoidFunction surface_hook(std::string_view name) {
  constexpr auto xcb = &create_surface<std::uint32_t, &Instance::create_xcb_surface>;
  constexpr auto xlib = &create_surface<unsigned long, &Instance::create_xlib_surface>;
  if (name == "vkCreateXcbSurfaceKHR") return reinterpret_cast<PFN_vkVoidFunction>(xcb);
  if (name == "vkCreateXlibSurfaceKHR") return reinterpret_cast<PFN_vkVoidFunction>(xlib);
  return nullptr;
}

// A call that the layers below lack stays missing.
PFN_vkVoidFunction hooked(PFN_vkVoidFunction hook, PFN_vkVoidFunction next) {
  return next != nullptr && hook != nullptr ? hook : next;
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_device_call(VkDevice device, const char* name) {
  const Device& known = Devices::all().at(device);
  PFN_vkVoidFunction hook = known.depth ? depth_command_hook(name) : nullptr;
  if (hook == nullptr && known.depth) hook = depth_object_hook(name);
  return hooked(hook != nullptr ? hook : device_hook(name), known.calls.find(device, name));
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_instance_call(VkInstance instance, const char* name) {
  if (const PFN_vkVoidFunction hook = instance_hook(name)) return hook;
  if (instance == VK_NULL_HANDLE) return nullptr;
  if (Instances::all().at(instance).is_proxys &&
      std::string_view(name) == "vkGetPhysicalDeviceImageFormatProperties")
    return reinterpret_cast<PFN_vkVoidFunction>(hear_proxy);
  const PFN_vkVoidFunction hook = surface_hook(name);
  return hooked(hook != nullptr ? hook : device_hook(name),
                Instances::all().at(instance).calls.find(instance, name));
}

}  // namespace
}  // namespace relume::vulkan

extern "C" [[gnu::visibility("default")]] VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface* interface) {
  if (interface->loaderLayerInterfaceVersion < 2) return VK_ERROR_INITIALIZATION_FAILED;
  interface->loaderLayerInterfaceVersion = 2;
  interface->pfnGetInstanceProcAddr = relume::vulkan::find_instance_call;
  interface->pfnGetDeviceProcAddr = relume::vulkan::find_device_call;
  interface->pfnGetPhysicalDeviceProcAddr = nullptr;
  return VK_SUCCESS;
}
