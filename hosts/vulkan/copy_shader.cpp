#include "vulkan/copy_shader.hpp"

#include <array>
#include <initializer_list>

#include "base/size.hpp"

namespace relume::vulkan {
namespace {

// Empty in a build without glslang.
constexpr std::initializer_list<std::uint32_t> code{
#include "copy.spv.inc"
};

// These three follow copy.comp.
constexpr VkExtent2D group{32, 8};
constexpr std::array binding_types{VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
                                   VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
                                   VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER};
struct Arguments {
  VkExtent2D size;
  std::uint32_t left;
  VkBool32 restores;
};

bool has_all(VkFlags64 given, VkFlags64 wanted) { return (given & wanted) == wanted; }

bool can_store(const Gpu& gpu, VkFormat format) {
  VkFormatProperties3 features{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
  VkFormatProperties2 properties{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, &features};
  gpu.instance.GetPhysicalDeviceFormatProperties2(gpu.adapter.handle, format, &properties);
  constexpr VkFlags64 unnamed = VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT;
  return has_all(features.optimalTilingFeatures,
                 VK_FORMAT_FEATURE_2_SAMPLED_IMAGE_BIT | VK_FORMAT_FEATURE_2_STORAGE_IMAGE_BIT | unnamed) &&
         has_all(features.bufferFeatures, VK_FORMAT_FEATURE_2_UNIFORM_TEXEL_BUFFER_BIT |
                                              VK_FORMAT_FEATURE_2_STORAGE_TEXEL_BUFFER_BIT | unnamed);
}

Owned<VkDescriptorSetLayout> make_bindings(const DeviceCalls& vk) {
  std::array<VkDescriptorSetLayoutBinding, binding_types.size()> bindings{};
  for (std::uint32_t index = 0; index < bindings.size(); ++index) {
    bindings[index] = {index, binding_types[index], 1, VK_SHADER_STAGE_COMPUTE_BIT};
  }
  return make(vk.handle, vk.CreateDescriptorSetLayout, vk.DestroyDescriptorSetLayout,
              {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr,
               VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, bindings.size(), bindings.data()},
              "lay out a shader's bindings");
}

Owned<VkPipelineLayout> make_layout(const DeviceCalls& vk, VkDescriptorSetLayout bindings) {
  const VkPushConstantRange arguments{VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(Arguments)};
  return make(vk.handle, vk.CreatePipelineLayout, vk.DestroyPipelineLayout,
              {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &bindings, 1, &arguments},
              "lay out a shader's arguments");
}

Owned<VkPipeline> make_pipeline(const DeviceCalls& vk, VkPipelineLayout layout) {
  const auto shader = make(vk.handle, vk.CreateShaderModule, vk.DestroyShaderModule,
                           {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                            code.size() * sizeof(std::uint32_t), code.begin()},
                           "load a shader");
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, VK_SHADER_STAGE_COMPUTE_BIT,
                shader.get(), "main"},
      .layout = layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vk.CreateComputePipelines(vk.handle, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "compile a shader");
  return {pipeline, {vk.handle, vk.DestroyPipeline}};
}

}  // namespace

const char* CopyShader::obstacle(const Gpu& gpu, const VkSwapchainCreateInfoKHR& request) {
  if (code.size() == 0) return "this build has none";
  if (!gpu.adapter.runs_copy_shader) return "the Vulkan driver lacks an extension for it";
  // The program's views in other formats would inherit a usage that they cannot have, and an image without
  // memory can have no view at all.
  constexpr VkSwapchainCreateFlagsKHR hindrances =
      VK_SWAPCHAIN_CREATE_MUTABLE_FORMAT_BIT_KHR | VK_SWAPCHAIN_CREATE_DEFERRED_MEMORY_ALLOCATION_BIT_EXT;
  if ((request.flags & hindrances) != 0) return "the swapchain has several formats or deferred memory";
  const std::uint64_t pixels = std::uint64_t{request.imageExtent.width} * request.imageExtent.height;
  const bool writable = has_all(gpu.usage_offered_by(request.surface), image_usage) &&
                        can_store(gpu, request.imageFormat) && pixels <= gpu.adapter.longest_texel_buffer;
  return writable ? nullptr : "shaders cannot write the swapchain's images";
}

CopyShader::CopyShader(const Gpu& gpu, std::span<const VkImage> images, VkFormat format, VkExtent2D extent)
    : vk_(gpu.device),
      extent_(extent),
      bindings_(make_bindings(vk_)),
      layout_(make_layout(vk_, bindings_.get())),
      pipeline_(make_pipeline(vk_, layout_.get())) {
  for (VkImage image : images) {
    views_.push_back(make(vk_.handle, vk_.CreateImageView, vk_.DestroyImageView,
                          {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                           .image = image,
                           .viewType = VK_IMAGE_VIEW_TYPE_2D,
                           .format = format,
                           .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}},
                          "view a swapchain's image"));
  }
}

void CopyShader::record(VkCommandBuffer commands, Direction direction, std::uint32_t image,
                        VkBufferView buffer, std::uint32_t left) const {
  const VkDescriptorImageInfo view{VK_NULL_HANDLE, views_.at(image).get(), VK_IMAGE_LAYOUT_GENERAL};
  std::array<VkWriteDescriptorSet, binding_types.size()> writes{};
  for (std::uint32_t index = 0; index < writes.size(); ++index) {
    writes[index] = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                     .dstBinding = index,
                     .descriptorCount = 1,
                     .descriptorType = binding_types[index],  // which chooses between the next two
                     .pImageInfo = &view,
                     .pTexelBufferView = &buffer};
  }
  const Arguments arguments{extent_, left, direction == Direction::restore};
  constexpr VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
  vk_.CmdBindPipeline(commands, compute, pipeline_.get());
  vk_.CmdPushDescriptorSetKHR(commands, compute, layout_.get(), 0, writes.size(), writes.data());
  vk_.CmdPushConstants(commands, layout_.get(), VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof arguments, &arguments);
  vk_.CmdDispatch(commands, divide_up(extent_.width - left, group.width),
                  divide_up(extent_.height, group.height), 1);
}

}  // namespace relume::vulkan
