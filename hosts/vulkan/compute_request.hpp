#pragma once

#include <relume/relume_vulkan.h>

#include <array>
#include <deque>
#include <memory>

namespace relume::vulkan {

// The program's request for a device, plus the features with which the pass can run on that device. It works
// on copies, so the program's own structs are never written.
class ComputeRequest {
 public:
  // Throws why the pass cannot run there.
  ComputeRequest(const relume_vulkan_gpu& gpu, VkDeviceCreateInfo info);
  ComputeRequest(const ComputeRequest&) = delete;
  ComputeRequest& operator=(const ComputeRequest&) = delete;

  [[nodiscard]] const relume_vulkan_request* get() const { return request_.get(); }
  [[nodiscard]] const VkDeviceCreateInfo& info() const { return *relume_vulkan_request_info(request_.get()); }

 private:
  struct AnyStruct {
    VkBaseInStructure head;
    std::array<std::byte, 1008> rest;  // the largest that extends a device's request has 240 bytes
  };

  [[nodiscard]] const void* copy_chain(const void* first);

  std::deque<AnyStruct> chain_;
  // For copies of the program's depth.
  VkPhysicalDeviceDynamicRenderingFeatures rendering_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES};
  VkPhysicalDeviceSeparateDepthStencilLayoutsFeatures layouts_{
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SEPARATE_DEPTH_STENCIL_LAYOUTS_FEATURES};
  std::unique_ptr<relume_vulkan_request, decltype(&relume_vulkan_request_release)> request_{
      nullptr, relume_vulkan_request_release};
};

}  // namespace relume::vulkan
