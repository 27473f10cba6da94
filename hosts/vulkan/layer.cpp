// The loader's interface: the calls that the layer takes, and the way to the next layer for all others.
#include <algorithm>
#include <map>
#include <shared_mutex>
#include <string_view>

#include "vulkan/keyboard.hpp"
#include "vulkan/presenter.hpp"

namespace relume::vulkan {
namespace {

struct Instance {
  InstanceCalls calls;
  bool is_gamescope;  // it presents a game's frames again, and they have had the pass
  bool is_dxvk;
  // Asked for at the start: later the loader answers with the top of the chain, which leads back here.
  PFN_vkVoidFunction create_xcb_surface, create_xlib_surface;
};

// VkXcbSurfaceCreateInfoKHR and VkXlibSurfaceCreateInfoKHR, without either library's headers.
template <class Window>
struct SurfaceRequest {
  VkStructureType type;
  const void* next;
  VkFlags flags;
  void* connection;
  Window window;
};

struct Device {
  DeviceCalls calls;
  std::unique_ptr<Presenter> presenter;  // null if the device shows nothing
};

// A dispatchable handle starts with the loader's table, which it shares with its parent.
template <class Value>
class Registry {
 public:
  // Never destroyed: the program may call Vulkan while it exits.
  static Registry& all() {
    static auto* const registry = new Registry;
    return *registry;
  }

  void add(const void* handle, Value value) {
    const std::unique_lock lock(mutex_);
    values_.insert_or_assign(key(handle), std::move(value));
  }
  Value& at(const void* handle) {
    const std::shared_lock lock(mutex_);
    return values_.find(key(handle))->second;
  }
  Value take(const void* handle) {
    const std::unique_lock lock(mutex_);
    return std::move(values_.extract(key(handle)).mapped());
  }

 private:
  static const void* key(const void* handle) { return *static_cast<const void* const*>(handle); }

  std::shared_mutex mutex_;
  std::map<const void*, Value> values_;
};

using Instances = Registry<Instance>;
using Devices = Registry<Device>;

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
  link->u.pLayerInfo = link->u.pLayerInfo->pNext;

  // A GPU's identity and external memory came with Vulkan 1.1, under which a 1.0 program runs unchanged.
  VkApplicationInfo application{VK_STRUCTURE_TYPE_APPLICATION_INFO};
  if (request->pApplicationInfo != nullptr) application = *request->pApplicationInfo;
  application.apiVersion = std::max(application.apiVersion, VK_API_VERSION_1_1);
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
         calls.find(*instance, "vkCreateXcbSurfaceKHR"), calls.find(*instance, "vkCreateXlibSurfaceKHR")});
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

VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice physical, const VkDeviceCreateInfo* request,
                                             const VkAllocationCallbacks* allocator, VkDevice* device) {
  constexpr VkStructureType type = VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO;
  auto* link = find_link<VkLayerDeviceCreateInfo>(request->pNext, type, VK_LAYER_LINK_INFO);
  const auto* loader = find_link<VkLayerDeviceCreateInfo>(request->pNext, type, VK_LOADER_DATA_CALLBACK);
  if (link == nullptr) return VK_ERROR_INITIALIZATION_FAILED;
  const VkLayerDeviceLink next = *link->u.pLayerInfo;
  link->u.pLayerInfo = next.pNext;

  const auto& [instance, is_gamescope, is_dxvk, xcb, xlib] = Instances::all().at(physical);
  Adapter adapter;
  std::optional<DeviceRequest> widened;
  if (loader != nullptr && !is_gamescope && can_present(*request)) {
    try {
      adapter = survey_adapter(instance, physical);
      widened.emplace(*request, adapter);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the device goes without the pass
    }
  }

  const auto create = reinterpret_cast<PFN_vkCreateDevice>(
      next.pfnNextGetInstanceProcAddr(instance.handle, "vkCreateDevice"));
  const VkResult result = create(physical, widened ? &widened->info() : request, allocator, device);
  if (result != VK_SUCCESS) return result;
  const DeviceCalls calls{*device, next.pfnNextGetDeviceProcAddr};
  try {
    Devices::all().add(
        *device, {calls, widened ? std::make_unique<Presenter>(Gpu{
                                       instance, calls, loader->u.pfnSetDeviceLoaderData, adapter, is_dxvk})
                                 : nullptr});
  } catch (const std::bad_alloc&) {
    calls.DestroyDevice(*device, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  }
  return result;
}

VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice handle, const VkAllocationCallbacks* allocator) {
  if (handle == VK_NULL_HANDLE) return;
  Device device = Devices::all().take(handle);
  device.presenter.reset();
  device.calls.DestroyDevice(handle, allocator);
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
  return nullptr;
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
  return hooked(device_hook(name), Devices::all().at(device).calls.find(device, name));
}

VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL find_instance_call(VkInstance instance, const char* name) {
  if (const PFN_vkVoidFunction hook = instance_hook(name)) return hook;
  if (instance == VK_NULL_HANDLE) return nullptr;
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
