#include "vulkan/overlay_pipeline.hpp"

#include <imgui.h>

#include <span>

namespace relume::vulkan {
namespace {

constexpr std::uint32_t vertex_code[] = {
#include "overlay.vert.inc"
};
constexpr std::uint32_t fragment_code[] = {
#include "overlay.frag.inc"
};

Owned<VkRenderPass> make_pass(const DeviceCalls& vk, VkFormat format) {
  const VkAttachmentDescription screen{.format = format,
                                       .samples = VK_SAMPLE_COUNT_1_BIT,
                                       .loadOp = VK_ATTACHMENT_LOAD_OP_LOAD,
                                       .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
                                       .initialLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                       .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
  const VkAttachmentReference target{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
  const VkSubpassDescription subpass{.colorAttachmentCount = 1, .pColorAttachments = &target};
  constexpr VkPipelineStageFlags all = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                                 blending = VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT;
  constexpr VkAccessFlags blends = VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT;
  const VkSubpassDependency order[] = {
      {VK_SUBPASS_EXTERNAL, 0, all, blending, VK_ACCESS_MEMORY_WRITE_BIT, blends},
      {0, VK_SUBPASS_EXTERNAL, blending, all, blends,
       VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT}};
  return make(vk.handle, vk.CreateRenderPass, vk.DestroyRenderPass,
              {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1, &screen, 1, &subpass, 2, order},
              "make a render pass");
}

Owned<VkShaderModule> make_module(const DeviceCalls& vk, std::span<const std::uint32_t> code) {
  return make(vk.handle, vk.CreateShaderModule, vk.DestroyShaderModule,
              {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, code.size_bytes(), code.data()},
              "load a shader");
}

}  // namespace

OverlayPipeline::OverlayPipeline(const DeviceCalls& vk, VkFormat format, VkExtent2D extent)
    : pass(make_pass(vk, format)) {
  const VkDescriptorSetLayoutBinding font{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                          VK_SHADER_STAGE_FRAGMENT_BIT};
  font_layout =
      make(vk.handle, vk.CreateDescriptorSetLayout, vk.DestroyDescriptorSetLayout,
           {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1, &font}, "describe the font");
  VkDescriptorSetLayout set = font_layout.get();
  const VkPushConstantRange sizes{stages, 0, sizeof(Sizes)};
  layout = make(vk.handle, vk.CreatePipelineLayout, vk.DestroyPipelineLayout,
                {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &set, 1, &sizes},
                "make a pipeline layout");

  const auto vertex = make_module(vk, vertex_code), fragment = make_module(vk, fragment_code);
  constexpr VkStructureType stage = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
  const VkPipelineShaderStageCreateInfo shaders[] = {
      {stage, nullptr, 0, VK_SHADER_STAGE_VERTEX_BIT, vertex.get(), "main"},
      {stage, nullptr, 0, VK_SHADER_STAGE_FRAGMENT_BIT, fragment.get(), "main"}};
  const VkVertexInputBindingDescription binding{0, sizeof(ImDrawVert)};
  const VkVertexInputAttributeDescription fields[] = {
      {0, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(ImDrawVert, pos)},
      {1, 0, VK_FORMAT_R32G32_SFLOAT, offsetof(ImDrawVert, uv)},
      {2, 0, VK_FORMAT_R8G8B8A8_UNORM, offsetof(ImDrawVert, col)}};
  const VkPipelineVertexInputStateCreateInfo vertices{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO, nullptr, 0, 1, &binding, 3, fields};
  const VkPipelineInputAssemblyStateCreateInfo triangles{
      VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
      VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkViewport viewport{0, 0, static_cast<float>(extent.width), static_cast<float>(extent.height), 0, 1};
  const VkPipelineViewportStateCreateInfo view{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                     nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineColorBlendAttachmentState over{.blendEnable = VK_TRUE,
                                                 .srcColorBlendFactor = VK_BLEND_FACTOR_SRC_ALPHA,
                                                 .dstColorBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                                 .srcAlphaBlendFactor = VK_BLEND_FACTOR_ONE,
                                                 .dstAlphaBlendFactor = VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
                                                 .colorWriteMask = 0xF};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &over};
  const VkDynamicState scissor = VK_DYNAMIC_STATE_SCISSOR;
  const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                 nullptr, 0, 1, &scissor};
  const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                          nullptr,
                                          0,
                                          2,
                                          shaders,
                                          &vertices,
                                          &triangles,
                                          nullptr,
                                          &view,
                                          &raster,
                                          &samples,
                                          nullptr,
                                          &blend,
                                          &dynamic,
                                          layout.get(),
                                          pass.get()};
  VkPipeline made = VK_NULL_HANDLE;
  check(vk.CreateGraphicsPipelines(vk.handle, VK_NULL_HANDLE, 1, &info, nullptr, &made),
        "compile the overlay");
  pipeline = {made, {vk.handle, vk.DestroyPipeline}};
}

}  // namespace relume::vulkan
