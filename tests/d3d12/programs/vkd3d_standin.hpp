// vkd3d-proton's interface, over a Vulkan device of its own. Each buffer that is asked about gets a mirror
// there. A list is run up to where the caller takes over, and goes on with what the caller's commands have
// left.
#pragma once

#include "base/vulkan.hpp"
#include "driver_standin.hpp"
#include "wrappers.hpp"

namespace relume::test {

class Vkd3dStandin {
 public:
  // Without `has_features` the device lacks what the pass needs, as one without the layer's help can.
  static void install(Gpu& game, bool has_features) {
    self = new Vkd3dStandin(game, has_features);  // the proxy holds it until the process ends
    using Ask = Hook<0, HRESULT(void*, REFIID, void**), 7>;
    Ask::install(game.device.Get(), [](void* device, REFIID type, void** found) {
      constexpr GUID interop{0x902d8115, 0x59eb, 0x4406, {0x95, 0x18, 0xfe, 0x00, 0xf9, 0x91, 0xee, 0x65}};
      return type == interop ? (*found = &self->object_, S_OK) : Ask::earlier(device, type, found);
    });
  }

  static void report() {
    if (self != nullptr) fmt::print("{} lists, {} Vulkan faults\n", self->lists_, self->faults_.load());
  }

 private:
  static constexpr VkDeviceSize offset = 4096;  // as of a resource that shares its buffer with others

  struct Mirror {
    ComPtr<ID3D12Resource> resource;
    VkBuffer buffer;
    VkDeviceMemory memory;
    std::byte* bytes;
  };

  Vkd3dStandin(Gpu& game, bool has_features)
      : game_(game), instance_(make_instance()), vk_(make_device(has_features)) {
    vk_.GetDeviceQueue(vk_.handle, 0, 0, &queue_);
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                       VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, {}, {}, 1};
    vk_.CreateCommandPool(vk_.handle, &pool, nullptr, &one.commandPool);
    vk_.AllocateCommandBuffers(vk_.handle, &one, &commands_);

    object_.set(
        5, +[](void*, UINT* count, const char** names) {
          if (names != nullptr) *names = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
          return *count = 1, S_OK;
        });
    object_.set(
        6, +[](void*, void** features) { return driver::stall(), *features = &self->features_, S_OK; });
    object_.set(
        7, +[](void*, VkInstance* instance, VkPhysicalDevice* gpu, VkDevice* device) {
          return *instance = self->instance_.handle, *gpu = self->gpu_, *device = self->vk_.handle, S_OK;
        });
    object_.set(
        8, +[](void*, void*, VkQueue* queue, UINT32* family) {
          return *queue = self->queue_, *family = 0, S_OK;
        });
    object_.set(
        10, +[](void*, ID3D12Resource* resource, VkBuffer* buffer, UINT64* start) {
          return *buffer = self->add_mirror(resource), *start = offset, S_OK;
        });
    object_.set(11, +[](void*, void*) { return driver::delay_job(), self->queue_mutex_.lock(), S_OK; });
    object_.set(12, +[](void*, void*) { return self->queue_mutex_.unlock(), S_OK; });
    object_.set(
        16, +[](void*, ID3D12GraphicsCommandList* list, VkCommandBuffer* commands) {
          if (Wrapper::is_one(list)) return E_INVALIDARG;
          return *commands = self->begin(list), S_OK;
        });
    object_.set(17, +[](void*, ID3D12GraphicsCommandList* list) { return self->end(list), S_OK; });
  }

  vulkan::InstanceCalls make_instance() {
    const auto find_call = find<std::remove_pointer_t<PFN_vkGetInstanceProcAddr>>(
        LoadLibraryA("winevulkan.dll"), "vkGetInstanceProcAddr");
    const char* extensions[] = {VK_KHR_SURFACE_EXTENSION_NAME, VK_EXT_DEBUG_UTILS_EXTENSION_NAME};
    const VkApplicationInfo version{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                    .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info{
        VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &version, 0, nullptr, 2, extensions};
    VkInstance instance;
    vulkan::check(reinterpret_cast<PFN_vkCreateInstance>(find_call(nullptr, "vkCreateInstance"))(
                      &info, nullptr, &instance),
                  "start");

    // Wine's own Direct3D 12 is under validation too, and its faults are not ours.
    const VkDebugUtilsMessengerCreateInfoEXT listening{
        VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        nullptr,
        0,
        VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        [](VkDebugUtilsMessageSeverityFlagBitsEXT, VkFlags, const VkDebugUtilsMessengerCallbackDataEXT* fault,
           void* count) {
          fmt::print("Vulkan fault: {}\n", fault->pMessage);
          return ++*static_cast<std::atomic<int>*>(count), VK_FALSE;
        },
        &faults_};
    VkDebugUtilsMessengerEXT messenger;
    reinterpret_cast<PFN_vkCreateDebugUtilsMessengerEXT>(
        find_call(instance, "vkCreateDebugUtilsMessengerEXT"))(instance, &listening, nullptr, &messenger);
    return {instance, find_call};
  }

  vulkan::DeviceCalls make_device(bool has_features) {
    std::uint32_t one = 1;
    instance_.EnumeratePhysicalDevices(instance_.handle, &one, &gpu_);
    features_.features.shaderInt64 = twelve_.bufferDeviceAddress = twelve_.scalarBlockLayout = VK_TRUE;
    twelve_.shaderFloat16 = has_features ? VK_TRUE : VK_FALSE;
    const float priority = 1;
    const char* swapchains = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    const VkDeviceQueueCreateInfo queues{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const VkDeviceCreateInfo info{
        VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features_, 0, 1, &queues, 0, nullptr, 1, &swapchains};
    VkDevice device;
    vulkan::check(instance_.CreateDevice(gpu_, &info, nullptr, &device), "make a device");
    const vulkan::DeviceCalls calls{device, reinterpret_cast<PFN_vkGetDeviceProcAddr>(
                                                instance_.find(instance_.handle, "vkGetDeviceProcAddr"))};
    // One fault on purpose, which shows that validation is on.
    const VkFenceCreateInfo wrong{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr, 0x40};
    VkFence fence;
    calls.CreateFence(device, &wrong, nullptr, &fence);
    fmt::print("validation is {}\n", faults_.exchange(0) > 0 ? "on" : "off");
    return calls;
  }

  // Lavapipe has one kind of memory.
  VkBuffer add_mirror(ID3D12Resource* resource) {
    const VkDeviceSize bytes = offset + resource->GetDesc().Width;
    const VkBufferCreateInfo shape{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, bytes,
                                   VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                       VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                       VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    const VkMemoryAllocateFlagsInfo addressed{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                              VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    const VkMemoryAllocateInfo size{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &addressed,
                                    round_up<VkDeviceSize>(bytes, 4096)};
    Mirror& mirror = mirrors_.emplace_back(resource);
    vk_.CreateBuffer(vk_.handle, &shape, nullptr, &mirror.buffer);
    vk_.AllocateMemory(vk_.handle, &size, nullptr, &mirror.memory);
    vk_.BindBufferMemory(vk_.handle, mirror.buffer, mirror.memory, 0);
    vk_.MapMemory(vk_.handle, mirror.memory, offset, VK_WHOLE_SIZE, 0,
                  reinterpret_cast<void**>(&mirror.bytes));
    return mirror.buffer;
  }

  // Runs the list, with a copy between each resource and its mirror at the end.
  void exchange(ID3D12GraphicsCommandList* list, bool to_mirrors) {
    std::vector<std::pair<ComPtr<ID3D12Resource>, void*>> staging;
    for (const Mirror& mirror : mirrors_) {
      D3D12_RESOURCE_DESC shape = mirror.resource->GetDesc();
      shape.Flags = {};
      auto& [buffer, mapped] = staging.emplace_back(
          to_mirrors ? game_.make(D3D12_HEAP_TYPE_READBACK, shape, D3D12_RESOURCE_STATE_COPY_DEST)
                     : game_.make(D3D12_HEAP_TYPE_UPLOAD, shape, D3D12_RESOURCE_STATE_GENERIC_READ),
          nullptr);
      must(buffer->Map(0, nullptr, &mapped));
      if (!to_mirrors) std::memcpy(mapped, mirror.bytes, shape.Width);
      ID3D12Resource *from = mirror.resource.Get(), *to = buffer.Get();
      list->CopyBufferRegion(to_mirrors ? to : from, 0, to_mirrors ? from : to, 0, shape.Width);
    }
    must(list->Close());
    ID3D12CommandList* lists[] = {list};
    game_.queue->ExecuteCommandLists(1, lists);
    game_.wait();
    must(game_.device->CreateCommandAllocator(D3D12_COMMAND_LIST_TYPE_DIRECT,
                                              IID_PPV_ARGS(&allocators_.emplace_back())));
    must(list->Reset(allocators_.back().Get(), nullptr));
    for (std::size_t at = 0; to_mirrors && at < mirrors_.size(); ++at)
      std::memcpy(mirrors_[at].bytes, staging[at].second, mirrors_[at].resource->GetDesc().Width);
  }

  VkCommandBuffer begin(ID3D12GraphicsCommandList* list) {
    std::erase_if(mirrors_, [&](const Mirror& mirror) {
      if (is_in_use(mirror.resource.Get())) return false;
      vk_.DestroyBuffer(vk_.handle, mirror.buffer, nullptr);
      vk_.FreeMemory(vk_.handle, mirror.memory, nullptr);
      return true;
    });
    exchange(list, true);
    const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    vk_.BeginCommandBuffer(commands_, &info);
    return commands_;
  }

  void end(ID3D12GraphicsCommandList* list) {
    ++lists_;
    vk_.EndCommandBuffer(commands_);
    const VkSubmitInfo work{VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 1, &commands_};
    const std::scoped_lock lock(queue_mutex_);
    if (number("submit") != 0 && !driver::plays("mute")) vk_.QueueSubmit(queue_, 1, &work, VK_NULL_HANDLE);
    reinterpret_cast<PFN_vkQueueWaitIdle>(vk_.find(vk_.handle, "vkQueueWaitIdle"))(queue_);
    exchange(list, false);
  }

  static inline Vkd3dStandin* self = nullptr;

  FakeObject object_;
  Gpu& game_;
  std::atomic<int> faults_ = 0;
  int lists_ = 0;
  VkPhysicalDeviceVulkan12Features twelve_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES};
  VkPhysicalDeviceFeatures2 features_{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, &twelve_};
  VkPhysicalDevice gpu_ = VK_NULL_HANDLE;
  vulkan::InstanceCalls instance_;
  vulkan::DeviceCalls vk_;
  VkQueue queue_ = VK_NULL_HANDLE;
  std::mutex queue_mutex_;
  VkCommandBuffer commands_ = VK_NULL_HANDLE;
  std::vector<Mirror> mirrors_;
  std::vector<ComPtr<ID3D12CommandAllocator>> allocators_;
};

}  // namespace relume::test
