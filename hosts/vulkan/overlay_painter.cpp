#include "vulkan/overlay_painter.hpp"

#include <imgui.h>

#include <bit>
#include <cstring>

namespace relume::vulkan {
namespace {

VkRect2D within(VkExtent2D extent, ImVec4 corners) {
  const auto across = [&](float x) { return std::clamp<int>(x, 0, extent.width); };
  const auto down = [&](float y) { return std::clamp<int>(y, 0, extent.height); };
  const VkOffset2D first{across(corners.x), down(corners.y)};
  return {first,
          {static_cast<std::uint32_t>(std::max(across(corners.z) - first.x, 0)),
           static_cast<std::uint32_t>(std::max(down(corners.w) - first.y, 0))}};
}

}  // namespace

OverlayPainter::OverlayPainter(const Gpu& gpu, const Swapchain& swapchain, std::uint32_t queue_family)
    : gpu_(gpu),
      vk_(gpu.device),
      picture_(swapchain.picture),
      queue_family_(queue_family),
      pipeline_(vk_, picture_.vulkan_format, picture_.extent),
      pool_(make(vk_.handle, vk_.CreateCommandPool, vk_.DestroyCommandPool,
                 {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                  VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, queue_family},
                 "make a command pool")) {
  const auto sets = static_cast<std::uint32_t>(2 * swapchain.images.size());
  const VkDescriptorPoolSize fonts{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, sets};
  descriptors_ =
      make(vk_.handle, vk_.CreateDescriptorPool, vk_.DestroyDescriptorPool,
           {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, nullptr, 0, sets, 1, &fonts}, "make descriptors");
}

OverlayPainter::Canvas OverlayPainter::make_canvas(VkImage image) const {
  Canvas canvas;
  canvas.view = make(vk_.handle, vk_.CreateImageView, vk_.DestroyImageView,
                     {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                      nullptr,
                      0,
                      image,
                      VK_IMAGE_VIEW_TYPE_2D,
                      picture_.vulkan_format,
                      {},
                      {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}},
                     "view the swapchain's image");
  VkImageView view = canvas.view.get();
  canvas.framebuffer = make(vk_.handle, vk_.CreateFramebuffer, vk_.DestroyFramebuffer,
                            {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pipeline_.pass.get(), 1,
                             &view, picture_.extent.width, picture_.extent.height, 1},
                            "make a framebuffer");
  canvas.painted = gpu_.make_semaphore();
  canvas.fence = make(vk_.handle, vk_.CreateFence, vk_.DestroyFence, {VK_STRUCTURE_TYPE_FENCE_CREATE_INFO},
                      "make a fence");
  const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool_.get(),
                                        VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
  check(vk_.AllocateCommandBuffers(vk_.handle, &one, &canvas.commands), "make a command buffer");
  VkDescriptorSetLayout layout = pipeline_.font_layout.get();
  const VkDescriptorSetAllocateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, nullptr,
                                        descriptors_.get(), 1, &layout};
  for (VkDescriptorSet* each : {&canvas.font, &canvas.depth_set})
    check(vk_.AllocateDescriptorSets(vk_.handle, &set, each), "make descriptors");
  return canvas;
}

void OverlayPainter::reserve(Canvas& canvas, Bytes font, std::size_t bytes) const {
  if (canvas.memory && canvas.memory->mapped().size() >= bytes) return;
  canvas.memory.emplace(gpu_, std::bit_ceil(bytes), nullptr,
                        VK_BUFFER_USAGE_VERTEX_BUFFER_BIT | VK_BUFFER_USAGE_INDEX_BUFFER_BIT);
  std::ranges::copy(font, canvas.memory->mapped().begin());
  point_at(canvas.font, *canvas.memory, font.size());
}

void OverlayPainter::point_at(VkDescriptorSet set, const FrameBuffer& buffer, std::size_t bytes) const {
  const VkDescriptorBufferInfo part{buffer.handle(), 0, bytes};
  const VkWriteDescriptorSet write{.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                   .dstSet = set,
                                   .descriptorCount = 1,
                                   .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                   .pBufferInfo = &part};
  vk_.UpdateDescriptorSets(vk_.handle, 1, &write, 0, nullptr);
}

void OverlayPainter::read_depth(Canvas& canvas, const SceneDepth& depth) const {
  const std::size_t bytes = picture_.depth().bytes();
  if (!canvas.depth) point_at(canvas.depth_set, canvas.depth.emplace(gpu_, bytes, nullptr), bytes);
  if (!canvas.depth_reader) canvas.depth_reader.emplace(vk_);
  canvas.depth_reader->record(canvas.commands, depth, canvas.depth->handle(), picture_.extent);
}

// Where the shapes ask for a texture, they get the depth.
void OverlayPainter::record(Canvas& canvas, const ImDrawData& shapes, const SceneDepth* depth) const {
  unsigned char* coverage = nullptr;
  int width = 0, height = 0;
  ImGui::GetIO().Fonts->GetTexDataAsAlpha8(&coverage, &width, &height);
  VkDeviceSize vertices_at = width * height,
               indices_at = vertices_at + shapes.TotalVtxCount * sizeof(ImDrawVert);
  reserve(canvas, std::as_bytes(std::span(coverage, vertices_at)),
          indices_at + shapes.TotalIdxCount * sizeof(ImDrawIdx));

  VkCommandBuffer commands = canvas.commands;
  const VkCommandBufferBeginInfo once{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                      VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
  check(vk_.BeginCommandBuffer(commands, &once), "record commands");
  if (depth != nullptr) read_depth(canvas, *depth);
  const VkRenderPassBeginInfo pass{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                   nullptr,
                                   pipeline_.pass.get(),
                                   canvas.framebuffer.get(),
                                   {{}, picture_.extent}};
  vk_.CmdBeginRenderPass(commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
  vk_.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_.pipeline.get());
  const auto choose_texture = [&](bool is_depth) {
    using Sizes = OverlayPipeline::Sizes;
    const auto [across, down] = shapes.DisplaySize;
    const Sizes sizes =
        is_depth ? Sizes{{across, down},
                         {across, down},
                         depth->direction == RELUME_DEPTH_INVERTED ? Sizes::reversed_depth : Sizes::depth}
                 : Sizes{{across, down}, {static_cast<float>(width), static_cast<float>(height)}};
    vk_.CmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_.layout.get(), 0, 1,
                              is_depth ? &canvas.depth_set : &canvas.font, 0, nullptr);
    vk_.CmdPushConstants(commands, pipeline_.layout.get(), OverlayPipeline::stages, 0, sizeof sizes, &sizes);
  };

  VkBuffer buffer = canvas.memory->handle();
  std::byte* memory = canvas.memory->mapped().data();
  for (const ImDrawList* list : std::span(shapes.CmdLists, shapes.CmdListsCount)) {
    if (list->IdxBuffer.empty()) continue;
    std::memcpy(memory + vertices_at, list->VtxBuffer.Data, list->VtxBuffer.size_in_bytes());
    std::memcpy(memory + indices_at, list->IdxBuffer.Data, list->IdxBuffer.size_in_bytes());
    vk_.CmdBindVertexBuffers(commands, 0, 1, &buffer, &vertices_at);
    vk_.CmdBindIndexBuffer(commands, buffer, indices_at,
                           sizeof(ImDrawIdx) == 2 ? VK_INDEX_TYPE_UINT16 : VK_INDEX_TYPE_UINT32);
    for (const ImDrawCmd& draw : list->CmdBuffer) {
      const VkRect2D area = within(picture_.extent, draw.ClipRect);
      vk_.CmdSetScissor(commands, 0, 1, &area);
      choose_texture(depth != nullptr && draw.TextureId != ImTextureID{});
      vk_.CmdDrawIndexed(commands, draw.ElemCount, 1, draw.IdxOffset, 0, 0);
    }
    vertices_at += list->VtxBuffer.size_in_bytes();
    indices_at += list->IdxBuffer.size_in_bytes();
  }
  vk_.CmdEndRenderPass(commands);
  check(vk_.EndCommandBuffer(commands), "record commands");
}

void OverlayPainter::paint(const ImDrawData& shapes, const Presented& image, Waits& waits) {
  if (shapes.TotalIdxCount == 0 || image.queue.family != queue_family_) return;
  if (!canvases_.contains(image.index))
    canvases_.emplace(image.index, make_canvas(image.swapchain->images.at(image.index)));
  Canvas& canvas = canvases_.at(image.index);
  if (!wait_for(canvas, std::chrono::seconds(1))) return;
  record(canvas, shapes, image.depth);
  submit_before_present(vk_, image.queue.handle, canvas.commands, canvas.painted.get(), canvas.fence.get(),
                        waits);
  canvas.is_running = true;
}

bool OverlayPainter::wait_for(Canvas& canvas, std::chrono::nanoseconds limit) const {
  VkFence fence = canvas.fence.get();
  canvas.is_running =
      canvas.is_running && vk_.WaitForFences(vk_.handle, 1, &fence, VK_TRUE, limit.count()) == VK_TIMEOUT;
  return !canvas.is_running;
}

void OverlayPainter::let_go_of_images() {
  for (auto& [index, canvas] : canvases_) {
    wait_for(canvas, patience);
    canvas.framebuffer.reset();
    canvas.view.reset();
  }
}

}  // namespace relume::vulkan
