#include "windows/proton/vkd3d.hpp"

#include <relume/relume_vulkan.h>

#include "windows/proton/linux_layer.hpp"

namespace relume::proton {

using d3d12::check;
using d3d12::ComPtr;

// ID3D12DXVKInteropDevice1.
struct InteropDevice : IUnknown {
  virtual HRESULT GetDXGIAdapter(REFIID, void**) = 0;
  virtual HRESULT GetInstanceExtensions(UINT* count, const char** names) = 0;
  virtual HRESULT GetDeviceExtensions(UINT* count, const char** names) = 0;
  virtual HRESULT GetDeviceFeatures(const VkPhysicalDeviceFeatures2** features) = 0;
  virtual HRESULT GetVulkanHandles(VkInstance*, VkPhysicalDevice*, VkDevice*) = 0;
  virtual HRESULT GetVulkanQueueInfo(ID3D12CommandQueue*, VkQueue*, UINT32* family) = 0;
  virtual void GetVulkanImageLayout(ID3D12Resource*, D3D12_RESOURCE_STATES, VkImageLayout*) = 0;
  virtual HRESULT GetVulkanResourceInfo(ID3D12Resource*, UINT64* handle, UINT64* offset) = 0;
  virtual HRESULT LockCommandQueue(ID3D12CommandQueue*) = 0;
  virtual HRESULT UnlockCommandQueue(ID3D12CommandQueue*) = 0;
  virtual HRESULT GetVulkanResourceInfo1(ID3D12Resource*, UINT64* handle, UINT64* offset, VkFormat*) = 0;
  virtual HRESULT CreateInteropCommandQueue(const void*, UINT32, void**) = 0;
  virtual HRESULT CreateInteropCommandAllocator(D3D12_COMMAND_LIST_TYPE, UINT32, void**) = 0;
  virtual HRESULT BeginVkCommandBufferInterop(ID3D12CommandList*, VkCommandBuffer*) = 0;
  virtual HRESULT EndVkCommandBufferInterop(ID3D12CommandList*) = 0;
};

namespace {

constexpr GUID interop_type{0x902d8115, 0x59eb, 0x4406, {0x95, 0x18, 0xfe, 0x00, 0xf9, 0x91, 0xee, 0x65}};
// ReShade's and Streamline's wrappers give what they wrap for these.
constexpr GUID unwrappers[] = {
    {0x7f2c9a11, 0x3b4e, 0x4d6a, {0x81, 0x2f, 0x5e, 0x9c, 0xd3, 0x7a, 0x1b, 0x42}},
    {0xadec44e2, 0x61f0, 0x45c3, {0xad, 0x9f, 0x1b, 0x37, 0x37, 0x92, 0x84, 0xff}}};

// vkd3d-proton takes only its own objects.
template <class Object>
ComPtr<Object> unwrapped(Object* object) {
  for (const GUID& type : unwrappers) {
    if (ComPtr<Object> inner;
        SUCCEEDED(object->QueryInterface(type, reinterpret_cast<void**>(inner.GetAddressOf()))) &&
        inner.Get() != object)
      return unwrapped(inner.Get());
  }
  return object;
}

}  // namespace

std::shared_ptr<const Vkd3d> Vkd3d::behind(ID3D12Device* device) {
  const ComPtr<ID3D12Device> real = unwrapped(device);
  void* interop = nullptr;
  if (FAILED(real->QueryInterface(interop_type, &interop))) return nullptr;
  return std::make_shared<const Vkd3d>(real, static_cast<InteropDevice*>(interop));
}

Vkd3d::Vkd3d(ComPtr<ID3D12Device> device, InteropDevice* interop)
    : device_(std::move(device)),
      interop_(interop),
      queue_(d3d12::make_queue(device_.Get(), D3D12_COMMAND_LIST_TYPE_DIRECT)) {}

Vkd3d::~Vkd3d() { interop_->Release(); }

api::Device Vkd3d::adopt() const {
  relume_vulkan_device given = relume_vulkan_device_init();
  given.gpu.get_instance_proc_addr = wines_vulkan();
  check(interop_->GetVulkanHandles(&given.gpu.instance, &given.gpu.physical_device, &given.device),
        "GetVulkanHandles");
  check(interop_->GetVulkanQueueInfo(queue_.Get(), &given.queue, &given.queue_family), "GetVulkanQueueInfo");
  given.user = const_cast<Vkd3d*>(this);
  given.lock_queue = [](void* user, std::int32_t locked) {
    const Vkd3d& self = *static_cast<const Vkd3d*>(user);
    locked != 0 ? self.interop_->LockCommandQueue(self.queue_.Get())
                : self.interop_->UnlockCommandQueue(self.queue_.Get());
  };

  // vkd3d-proton leaves matrices off on RDNA 3, and cannot know that the layer below it has turned them on.
  VkDeviceCreateInfo made_with{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO};
  std::vector<const char*> extensions;
  relume_vulkan_request* lent = nullptr;
  if (layer_lends_features()) {
    api::check(relume_vulkan_request_create(&given.gpu, &made_with, &lent));
    given.request = lent;
  } else {
    const VkPhysicalDeviceFeatures2* features = nullptr;
    check(interop_->GetDeviceFeatures(&features), "GetDeviceFeatures");
    extensions = vulkan::list_of<const char*>([&](UINT* count, const char** names) {
      check(interop_->GetDeviceExtensions(count, names), "GetDeviceExtensions");
    });
    made_with.pNext = features;
    made_with.enabledExtensionCount = extensions.size();
    made_with.ppEnabledExtensionNames = extensions.data();
    given.made_with = &made_with;
  }
  relume_device* adopted = nullptr;
  const relume_status status = relume_vulkan_adopt(&given, &adopted);
  relume_vulkan_request_release(lent);
  api::check(status);
  api::Device device;
  device.reset(adopted);
  return device;
}

Vkd3d::Buffer Vkd3d::wrap(const api::Device& adopted, ID3D12Resource* buffer) const {
  UINT64 handle = 0, offset = 0;
  check(interop_->GetVulkanResourceInfo(buffer, &handle, &offset), "GetVulkanResourceInfo");
  relume_buffer* wrapped = nullptr;
  api::check(relume_vulkan_buffer_wrap(adopted.get(), reinterpret_cast<VkBuffer>(handle),
                                       offset + buffer->GetDesc().Width, &wrapped));
  Buffer result{.offset = offset};
  result.buffer.reset(wrapped);
  return result;
}

void Vkd3d::record(d3d12::CommandList* list, const std::function<void(VkCommandBuffer)>& action) const {
  const ComPtr<d3d12::CommandList> real = unwrapped(list);
  VkCommandBuffer commands = VK_NULL_HANDLE;
  check(interop_->BeginVkCommandBufferInterop(real.Get(), &commands), "BeginVkCommandBufferInterop");
  const auto end = [&](ID3D12CommandList* begun) { interop_->EndVkCommandBufferInterop(begun); };
  const std::unique_ptr<ID3D12CommandList, decltype(end)> ending(real.Get(), end);
  action(commands);
}

}  // namespace relume::proton
