#include "backends/vulkan/system.hpp"

#include "backends/vulkan/imports.hpp"
#include "base/library.hpp"

namespace relume::vulkan::compute {
namespace {

#ifdef _WIN32
constexpr const char* loader_name = "vulkan-1.dll";
#else
constexpr const char* loader_name = "libvulkan.so.1";
#endif

InstanceCalls make_instance() {
  std::string reason;
  const std::optional<Library> loader = Library::open(loader_name, reason);
  if (!loader) fail(Fault::no_device, "the loader is missing: {}", reason);
  const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(loader->find("vkGetInstanceProcAddr"));
  const auto create =
      find == nullptr ? nullptr : reinterpret_cast<PFN_vkCreateInstance>(find(nullptr, "vkCreateInstance"));
  const VkApplicationInfo application{
      .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "relume", .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                  .pApplicationInfo = &application};
  VkInstance instance = VK_NULL_HANDLE;
  if (create == nullptr || create(&info, nullptr, &instance) != VK_SUCCESS)
    fail(Fault::no_device, "no driver is installed");
  return {instance, find};
}

// One without graphics if there is one, so that the desktop need not queue behind a picture.
std::uint32_t choose_family(const PhysicalDevice& gpu) {
  const std::vector<VkQueueFamilyProperties> families = gpu.queue_families();
  const auto rank = [](const VkQueueFamilyProperties& family) {
    if ((family.queueFlags & VK_QUEUE_COMPUTE_BIT) == 0) return 2;
    return (family.queueFlags & VK_QUEUE_GRAPHICS_BIT) == 0 && family.timestampValidBits > 0 ? 0 : 1;
  };
  return std::ranges::min_element(families, {}, rank) - families.begin();
}

// Only NVIDIA's driver says.
int multiprocessors_of(const PhysicalDevice& gpu) {
  if (!has_extension(gpu.instance, gpu.handle, VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME)) return 0;
  const auto chip = gpu.properties<VkPhysicalDeviceShaderSMBuiltinsPropertiesNV>(
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV);
  return static_cast<int>(chip.shaderSMCount);
}

}  // namespace

std::vector<PhysicalDevice> physical_devices() {
  static const InstanceCalls instance = make_instance();  // for good: drivers do not survive being unloaded
  std::vector<PhysicalDevice> devices;
  const auto handles = list_of<VkPhysicalDevice>([&](std::uint32_t* count, VkPhysicalDevice* values) {
    if (instance.EnumeratePhysicalDevices(instance.handle, count, values) < 0) *count = 0;
  });
  devices.reserve(handles.size());
  for (VkPhysicalDevice handle : handles) devices.push_back({instance, handle});
  if (devices.empty()) fail(Fault::no_device, "no driver finds a GPU");
  return devices;
}

DeviceInfo describe(const PhysicalDevice& gpu) {
  const VkPhysicalDeviceProperties properties = gpu.properties();
  const auto [tier, lacks] = offered_by(gpu);
  DeviceInfo info{.is_gpu = true,
                  .name = properties.deviceName,
                  .architecture = name_of(tier),

                  .integrated = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU,
                  .is_software = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU};
  if (tier == Tier::none) {
    info.unusable = "the driver lacks " + lacks;
    return info;
  }
  VkPhysicalDeviceMemoryProperties memory{};
  gpu.instance.GetPhysicalDeviceMemoryProperties(gpu.handle, &memory);
  for (const VkMemoryHeap& heap : std::span(memory.memoryHeaps, memory.memoryHeapCount)) {
    if ((heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT) != 0)
      info.memory_bytes = std::max<std::size_t>(info.memory_bytes, heap.size);
  }
  const auto ids =
      gpu.properties<VkPhysicalDeviceIDProperties>(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES);
  info.uuid = std::to_array(ids.deviceUUID);
  if (ids.deviceLUIDValid != VK_FALSE) info.luid = std::to_array(ids.deviceLUID);
  info.compute_units = multiprocessors_of(gpu);
  info.pci_address = pci_address_of(gpu.instance, gpu.handle);
  return info;
}

Handles make_device(const PhysicalDevice& gpu) {
  const Tier tier = offered_by(gpu).tier;
  static constexpr float priority = 1;
  const VkDeviceQueueCreateInfo queues{.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                       .queueFamilyIndex = choose_family(gpu),
                                       .queueCount = 1,
                                       .pQueuePriorities = &priority};
  const std::vector<const char*> extensions = import_extensions(gpu);
  VkPhysicalDeviceTimelineSemaphoreFeatures timelines{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_TIMELINE_SEMAPHORE_FEATURES, nullptr, VK_TRUE};
  const DeviceRequest request({.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &timelines,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queues,
                               .enabledExtensionCount = static_cast<std::uint32_t>(extensions.size()),
                               .ppEnabledExtensionNames = extensions.data()},
                              tier);
  VkDevice device = VK_NULL_HANDLE;
  check(gpu.instance.CreateDevice(gpu.handle, &request.info(), nullptr, &device), "make a device");
  const DeviceCalls calls{device, reinterpret_cast<PFN_vkGetDeviceProcAddr>(
                                      gpu.instance.find(gpu.instance.handle, "vkGetDeviceProcAddr"))};
  VkQueue queue = VK_NULL_HANDLE;
  calls.GetDeviceQueue(device, queues.queueFamilyIndex, 0, &queue);
  return {.gpu = gpu,
          .device = calls,
          .tier = tier,
          .queue = queue,
          .queue_family = queues.queueFamilyIndex,
          .owner = {device, [destroy = calls.DestroyDevice](VkDevice ended) { destroy(ended, nullptr); }}};
}

}  // namespace relume::vulkan::compute
