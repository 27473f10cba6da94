#include "engine.hpp"

#include <algorithm>
#include <span>
#include <stdexcept>
#include <string>

namespace example {
namespace {

constexpr std::uint32_t vertex_code[] = {
#include "scene.vert.inc"
};
constexpr std::uint32_t fragment_code[] = {
#include "scene.frag.inc"
};

void check(VkResult result, const std::string& call) {
  if (result != VK_SUCCESS) throw std::runtime_error(call + " returned " + std::to_string(result));
}

}  // namespace

Engine::Engine(VkExtent2D size, const Extend& extend) : size(size) {
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo instance_info{.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           .pApplicationInfo = &application};
  check(vkCreateInstance(&instance_info, nullptr, &instance), "vkCreateInstance");
  std::uint32_t count = 1;
  if (vkEnumeratePhysicalDevices(instance, &count, &gpu) < 0 || count == 0)
    throw std::runtime_error("there is no Vulkan device");

  constexpr float priority = 1;
  const VkDeviceQueueCreateInfo queues{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, family, 1, &priority};
  VkPhysicalDeviceVulkan13Features features{.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                                            .dynamicRendering = VK_TRUE};
  const VkDeviceCreateInfo own{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, &features, 0, 1, &queues};
  check(vkCreateDevice(gpu, &extend(*this, own), nullptr, &device), "vkCreateDevice");
  vkGetDeviceQueue(device, family, 0, &queue);

  make_target(colour, VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT |
                          VK_IMAGE_USAGE_TRANSFER_DST_BIT);
  make_target(depth, VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
  make_pipeline();

  const VkBufferCreateInfo screen{VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0,
                                  4ULL * size.width * size.height, VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  check(vkCreateBuffer(device, &screen, nullptr, &screen_), "vkCreateBuffer");
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, screen_, &needs);
  VkDeviceMemory memory =
      allocate(needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
  check(vkBindBufferMemory(device, screen_, memory, 0), "vkBindBufferMemory");
  check(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &screen_pixels_), "vkMapMemory");

  const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, 0, family};
  check(vkCreateCommandPool(device, &pool, nullptr, &pool_), "vkCreateCommandPool");
  const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_,
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check(vkAllocateCommandBuffers(device, &one, &commands_), "vkAllocateCommandBuffers");
}

Engine::~Engine() {
  vkDestroyCommandPool(device, pool_, nullptr);
  vkDestroyPipeline(device, pipeline_, nullptr);
  vkDestroyPipelineLayout(device, layout_, nullptr);
  vkDestroyBuffer(device, screen_, nullptr);
  for (const Target& target : {colour, depth}) {
    vkDestroyImageView(device, target.view, nullptr);
    vkDestroyImage(device, target.image, nullptr);
  }
  for (VkDeviceMemory memory : memories_) vkFreeMemory(device, memory, nullptr);
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
}

VkDeviceMemory Engine::allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties) {
  VkPhysicalDeviceMemoryProperties types;
  vkGetPhysicalDeviceMemoryProperties(gpu, &types);
  VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size};
  for (std::uint32_t type = types.memoryTypeCount; type-- > 0;) {
    if ((needs.memoryTypeBits >> type & 1) != 0 &&
        (types.memoryTypes[type].propertyFlags & properties) == properties)
      info.memoryTypeIndex = type;
  }
  check(vkAllocateMemory(device, &info, nullptr, &memories_.emplace_back()), "vkAllocateMemory");
  return memories_.back();
}

void Engine::make_target(Target& target, VkImageUsageFlags usage) {
  const VkImageCreateInfo image{VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                nullptr,
                                0,
                                VK_IMAGE_TYPE_2D,
                                target.format,
                                {size.width, size.height, 1},
                                1,
                                1,
                                VK_SAMPLE_COUNT_1_BIT,
                                VK_IMAGE_TILING_OPTIMAL,
                                usage};
  check(vkCreateImage(device, &image, nullptr, &target.image), "vkCreateImage");
  VkMemoryRequirements needs;
  vkGetImageMemoryRequirements(device, target.image, &needs);
  check(vkBindImageMemory(device, target.image, allocate(needs, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT), 0),
        "vkBindImageMemory");
  const VkImageViewCreateInfo view{VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                   nullptr,
                                   0,
                                   target.image,
                                   VK_IMAGE_VIEW_TYPE_2D,
                                   target.format,
                                   {},
                                   {target.aspect, 0, 1, 0, 1}};
  check(vkCreateImageView(device, &view, nullptr, &target.view), "vkCreateImageView");
}

void Engine::make_pipeline() {
  const VkPushConstantRange camera{VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(Camera)};
  const VkPipelineLayoutCreateInfo layout{
      VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 0, nullptr, 1, &camera};
  check(vkCreatePipelineLayout(device, &layout, nullptr, &layout_), "vkCreatePipelineLayout");

  const auto stage_of = [&](VkShaderStageFlagBits stage, std::span<const std::uint32_t> code) {
    const VkShaderModuleCreateInfo module{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                          code.size_bytes(), code.data()};
    VkPipelineShaderStageCreateInfo info{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, stage, {}, "main"};
    check(vkCreateShaderModule(device, &module, nullptr, &info.module), "vkCreateShaderModule");
    return info;
  };
  const VkPipelineShaderStageCreateInfo stages[] = {stage_of(VK_SHADER_STAGE_VERTEX_BIT, vertex_code),
                                                    stage_of(VK_SHADER_STAGE_FRAGMENT_BIT, fragment_code)};
  const VkPipelineVertexInputStateCreateInfo vertices{
      VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
  const VkPipelineInputAssemblyStateCreateInfo triangles{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
  const VkViewport viewport{0, 0, static_cast<float>(size.width), static_cast<float>(size.height), 0, 1};
  const VkRect2D whole{{}, size};
  const VkPipelineViewportStateCreateInfo view{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &whole};
  const VkPipelineRasterizationStateCreateInfo raster{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
  const VkPipelineMultisampleStateCreateInfo samples{VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                                                     nullptr, 0, VK_SAMPLE_COUNT_1_BIT};
  const VkPipelineDepthStencilStateCreateInfo depths{
      VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
      nullptr,
      0,
      VK_TRUE,
      VK_TRUE,
      VK_COMPARE_OP_ALWAYS};
  const VkPipelineColorBlendAttachmentState opaque{.colorWriteMask = 0xF};
  const VkPipelineColorBlendStateCreateInfo blend{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
      .attachmentCount = 1,
      .pAttachments = &opaque};
  const VkPipelineRenderingCreateInfo targets{
      VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, 1, &colour.format, depth.format};
  const VkGraphicsPipelineCreateInfo pipeline{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                              &targets,
                                              0,
                                              2,
                                              stages,
                                              &vertices,
                                              &triangles,
                                              nullptr,
                                              &view,
                                              &raster,
                                              &samples,
                                              &depths,
                                              &blend,
                                              nullptr,
                                              layout_};
  check(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &pipeline, nullptr, &pipeline_),
        "vkCreateGraphicsPipelines");
  for (const auto& stage : stages) vkDestroyShaderModule(device, stage.module, nullptr);
}

void Engine::change_layout(const Target& target, VkImageLayout from, VkImageLayout to) const {
  const VkImageMemoryBarrier barrier{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     nullptr,
                                     VK_ACCESS_MEMORY_WRITE_BIT,
                                     VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT,
                                     from,
                                     to,
                                     family,
                                     family,
                                     target.image,
                                     {target.aspect, 0, 1, 0, 1}};
  vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                       0, nullptr, 0, nullptr, 1, &barrier);
}

VkCommandBuffer Engine::begin_frame() {
  check(vkResetCommandPool(device, pool_, 0), "vkResetCommandPool");
  const VkCommandBufferBeginInfo begin{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands_, &begin), "vkBeginCommandBuffer");
  for (const Target& target : {colour, depth})
    change_layout(target, VK_IMAGE_LAYOUT_UNDEFINED, target.layout);
  return commands_;
}

void Engine::begin_rendering(bool with_depth) const {
  const VkRenderingAttachmentInfo colours{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, nullptr, colour.view,
                                          colour.layout};
  const VkRenderingAttachmentInfo depths{VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO, nullptr, depth.view,
                                         depth.layout};
  const VkRenderingInfo rendering{VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, {{}, size}, 1, 0, 1, &colours,
                                  with_depth ? &depths : nullptr};
  vkCmdBeginRendering(commands_, &rendering);
}

void Engine::draw_scene(const Camera& camera) const {
  begin_rendering(true);
  vkCmdBindPipeline(commands_, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
  vkCmdPushConstants(commands_, layout_, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof camera, &camera);
  vkCmdDraw(commands_, 3, 1, 0, 0);
  vkCmdEndRendering(commands_);
}

void Engine::draw_interface(VkRect2D panel) const {
  change_layout(colour, colour.layout, colour.layout);
  begin_rendering(false);
  const VkClearAttachment yellow{VK_IMAGE_ASPECT_COLOR_BIT, 0, {.color = {.float32 = {1, 1, 0, 1}}}};
  const VkClearRect area{panel, 0, 1};
  vkCmdClearAttachments(commands_, 1, &yellow, 1, &area);
  vkCmdEndRendering(commands_);
}

std::vector<std::uint32_t> Engine::end_frame() {
  change_layout(colour, colour.layout, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
  const VkBufferImageCopy whole{.imageSubresource = {colour.aspect, 0, 0, 1},
                                .imageExtent = {size.width, size.height, 1}};
  vkCmdCopyImageToBuffer(commands_, colour.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, screen_, 1, &whole);
  const VkMemoryBarrier to_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr, VK_ACCESS_TRANSFER_WRITE_BIT,
                                VK_ACCESS_HOST_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT};
  vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_TRANSFER_BIT,
                       VK_PIPELINE_STAGE_HOST_BIT | VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 1, &to_host, 0,
                       nullptr, 0, nullptr);
  check(vkEndCommandBuffer(commands_), "vkEndCommandBuffer");
  const VkSubmitInfo work{
      .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands_};
  check(vkQueueSubmit(queue, 1, &work, VK_NULL_HANDLE), "vkQueueSubmit");
  check(vkQueueWaitIdle(queue), "vkQueueWaitIdle");
  const auto* pixels = static_cast<const std::uint32_t*>(screen_pixels_);
  return {pixels, pixels + std::size_t{size.width} * size.height};
}

}  // namespace example
