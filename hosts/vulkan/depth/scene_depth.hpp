#pragma once

#include "vulkan/depth/copy.hpp"
#include "vulkan/shader.hpp"

namespace relume::vulkan {

// The depth that goes with a presented picture.
struct SceneDepth {
  std::shared_ptr<const DepthCopy> copy;
  const Shader* shader;
  Size area;
  relume_depth_kind direction;
  bool is_upside_down;
};

Shader make_depth_shader(const DeviceCalls& vk);

// Serves one command buffer, and keeps what that needs until the next call.
class DepthReader {
 public:
  explicit DepthReader(const DeviceCalls& vk) : vk_(vk), descriptors_(make_descriptor_pool(vk)) {}

  // Fills the buffer with a float for each pixel, between two barriers.
  void record(VkCommandBuffer commands, const SceneDepth& depth, VkBuffer buffer, VkExtent2D pixels);

 private:
  const DeviceCalls& vk_;
  Owned<VkDescriptorPool> descriptors_;
  std::shared_ptr<const DepthCopy> copy_;
};

}  // namespace relume::vulkan
