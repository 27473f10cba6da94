#include "vulkan/depth/scene_depth.hpp"

namespace relume::vulkan {
namespace {

constexpr std::uint32_t depth_code[] = {
#include "depth.comp.inc"
};

struct DepthArguments {
  VkExtent2D size;
  Size area;
  VkBool32 is_upside_down;
};

}  // namespace

Shader make_depth_shader(const DeviceCalls& vk) {
  return {vk,
          depth_code,
          {VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER},
          sizeof(DepthArguments)};
}

void DepthReader::record(VkCommandBuffer commands, const SceneDepth& depth, VkBuffer buffer,
                         VkExtent2D pixels) {
  check(vk_.ResetDescriptorPool(vk_.handle, descriptors_.get(), 0), "reset its descriptors");
  copy_ = depth.copy;
  const DepthArguments arguments{pixels, depth.area, depth.is_upside_down ? VK_TRUE : VK_FALSE};
  full_barrier(vk_, commands);
  depth.shader->record({commands, descriptors_.get()},
                       {{.image = {VK_NULL_HANDLE, copy_->view(), DepthCopy::layout}},
                        {.buffer = {buffer, 0, sizeof(float) * pixels.width * pixels.height}}},
                       &arguments, pixels);
  full_barrier(vk_, commands);
}

}  // namespace relume::vulkan
