// Draws as a game does, off screen: a shadow map, a reflection, the scene, and after a clear its HUD.
//
//     vulkan_depth_game WIDTH HEIGHT FRAMES FILE [HABIT...]
//
// It writes the last frame to FILE as BGRA. Its habits are:
//
// - reversed, multisampled: its depth is that
// - dynamic: it has no render passes
// - clears-in-pass: the scene and the HUD share one pass
// - queries: a query is open across that clear
// - secondary: its draws are in secondary command buffers
// - alternates: two depth images take turns
// - records-once: it records each command buffer before the first present
// - crowded: its scene has 5,000 more draws
// - paced: it waits for a byte on stdin before each frame, and then prints the CPU's time to record and
// submit it
#include <cstdlib>
#include <ctime>
#include <deque>
#include <fstream>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "../support/cards.hpp"
#include "program.hpp"

namespace {

using namespace relume::test;

constexpr VkFormat colour_format = VK_FORMAT_B8G8R8A8_UNORM, depth_format = VK_FORMAT_D32_SFLOAT_S8_UINT;
constexpr VkImageLayout colour_layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL;
constexpr VkImageLayout depth_layout = VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL;
constexpr VkAccessFlags any_access = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT;
constexpr std::uint32_t vertex_code[] = {
#include "card.vert.inc"
};
constexpr std::uint32_t fragment_code[] = {
#include "card.frag.inc"
};

std::set<std::string> habits;
VkDevice device;
VkQueue queue;
VkCommandPool pool;
VkPipelineLayout layout;
VkSampleCountFlagBits samples = VK_SAMPLE_COUNT_1_BIT;
std::deque<std::function<void()>> destroyers;  // the newest first

template <class Info, class Handle>
Handle own(VkResult (*create)(VkDevice, const Info*, const VkAllocationCallbacks*, Handle*),
           void (*destroy)(VkDevice, Handle, const VkAllocationCallbacks*),
           const std::type_identity_t<Info>& info) {
  Handle handle = make(create, device, info);
  destroyers.emplace_front([=] { destroy(device, handle, nullptr); });
  return handle;
}

float depth_of(float nearness) { return habits.contains("reversed") ? nearness : 1 - nearness; }

void transition(VkCommandBuffer commands, VkImage image, VkImageAspectFlags aspects, VkImageLayout from,
                VkImageLayout to) {
  const VkImageMemoryBarrier barrier{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                     nullptr,
                                     any_access,
                                     any_access,
                                     from,
                                     to,
                                     0,
                                     0,
                                     image,
                                     {aspects, 0, 1, 0, 1}};
  vkCmdPipelineBarrier(commands, everything, everything, 0, 0, nullptr, 0, nullptr, 1, &barrier);
}

VkCommandBuffer new_commands(VkCommandBufferLevel level = VK_COMMAND_BUFFER_LEVEL_PRIMARY) {
  const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr, pool, level,
                                        1};
  VkCommandBuffer commands;
  check(vkAllocateCommandBuffers(device, &one, &commands));
  return commands;
}

struct Image {
  Image(VkExtent2D size, VkFormat format)
      : aspects(format == colour_format ? VK_IMAGE_ASPECT_COLOR_BIT
                                        : VK_IMAGE_ASPECT_DEPTH_BIT | VK_IMAGE_ASPECT_STENCIL_BIT) {
    const VkImageUsageFlags usage =
        format == colour_format
            ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT
            : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSIENT_ATTACHMENT_BIT;
    handle = own(vkCreateImage, vkDestroyImage,
                 {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                  nullptr,
                  0,
                  VK_IMAGE_TYPE_2D,
                  format,
                  {size.width, size.height, 1},
                  1,
                  1,
                  samples,
                  VK_IMAGE_TILING_OPTIMAL,
                  usage});
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(device, handle, &needs);
    VkDeviceMemory memory = allocate(device, needs, false);
    destroyers.emplace_back([=] { vkFreeMemory(device, memory, nullptr); });
    check(vkBindImageMemory(device, handle, memory, 0));
    view = own(vkCreateImageView, vkDestroyImageView,
               {VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                nullptr,
                0,
                handle,
                VK_IMAGE_VIEW_TYPE_2D,
                format,
                {},
                {aspects, 0, 1, 0, 1}});
  }

  VkImageAspectFlags aspects;
  VkImage handle;
  VkImageView view;
};

// It clears its depth first, and discards it at the end.
class Pass {
 public:
  Pass(VkExtent2D size, const Image& depth, const Image* colour,
       VkAttachmentLoadOp colour_load = VK_ATTACHMENT_LOAD_OP_CLEAR)
      : size_(size),
        depth_(depth),
        colour_(colour),
        colours_(colour != nullptr ? 1 : 0),
        colour_load_(colour_load) {
    if (!habits.contains("dynamic")) make_render_pass();
    make_pipeline();
  }

  void record(VkCommandBuffer commands, const std::function<void(VkCommandBuffer)>& draws) const {
    transition(commands, depth_.handle, depth_.aspects, VK_IMAGE_LAYOUT_UNDEFINED, depth_layout);
    if (colour_ != nullptr) {
      transition(commands, colour_->handle, colour_->aspects,
                 colour_load_ == VK_ATTACHMENT_LOAD_OP_LOAD ? colour_layout : VK_IMAGE_LAYOUT_UNDEFINED,
                 colour_layout);
    }
    begin(commands);
    VkCommandBuffer inner = habits.contains("secondary") ? begin_secondary() : commands;
    const VkViewport viewport{0, 0, static_cast<float>(size_.width), static_cast<float>(size_.height), 0, 1};
    vkCmdBindPipeline(inner, VK_PIPELINE_BIND_POINT_GRAPHICS, pipeline_);
    vkCmdSetViewport(inner, 0, 1, &viewport);
    draws(inner);
    if (inner != commands) {
      check(vkEndCommandBuffer(inner));
      vkCmdExecuteCommands(commands, 1, &inner);
    }
    pass_ != VK_NULL_HANDLE ? vkCmdEndRenderPass(commands) : vkCmdEndRendering(commands);
  }

 private:
  void make_render_pass() {
    constexpr auto discard = VK_ATTACHMENT_STORE_OP_DONT_CARE;
    constexpr auto any = VK_ATTACHMENT_LOAD_OP_DONT_CARE;
    const VkAttachmentDescription attachments[] = {
        {0, depth_format, samples, VK_ATTACHMENT_LOAD_OP_CLEAR, discard, any, discard, depth_layout,
         depth_layout},
        {0, colour_format, samples, colour_load_, VK_ATTACHMENT_STORE_OP_STORE, any, discard, colour_layout,
         colour_layout}};
    const VkAttachmentReference depth{0, depth_layout}, colour{1, colour_layout};
    const VkSubpassDescription subpass{
        .colorAttachmentCount = colours_, .pColorAttachments = &colour, .pDepthStencilAttachment = &depth};
    pass_ =
        own(vkCreateRenderPass, vkDestroyRenderPass,
            {VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO, nullptr, 0, 1 + colours_, attachments, 1, &subpass});
    const VkImageView views[] = {depth_.view, colour_ != nullptr ? colour_->view : VK_NULL_HANDLE};
    framebuffer_ = own(vkCreateFramebuffer, vkDestroyFramebuffer,
                       {VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO, nullptr, 0, pass_, 1 + colours_, views,
                        size_.width, size_.height, 1});
  }

  void make_pipeline() {
    const auto stage = [](VkShaderStageFlagBits kind, const auto& code) {
      return VkPipelineShaderStageCreateInfo{
          VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
          nullptr,
          0,
          kind,
          own(vkCreateShaderModule, vkDestroyShaderModule,
              {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, sizeof code, code}),
          "main"};
    };
    const VkPipelineShaderStageCreateInfo stages[] = {stage(VK_SHADER_STAGE_VERTEX_BIT, vertex_code),
                                                      stage(VK_SHADER_STAGE_FRAGMENT_BIT, fragment_code)};
    const VkPipelineVertexInputStateCreateInfo input{
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO};
    const VkPipelineInputAssemblyStateCreateInfo strip{
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
        VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP};
    const VkRect2D all{{}, size_};
    const VkPipelineViewportStateCreateInfo viewport{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, nullptr, 1, &all};
    const VkPipelineRasterizationStateCreateInfo raster{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1};
    const VkPipelineMultisampleStateCreateInfo sampling{
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO, nullptr, 0, samples};
    const VkPipelineDepthStencilStateCreateInfo test{
        VK_STRUCTURE_TYPE_PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO,
        nullptr,
        0,
        VK_TRUE,
        VK_TRUE,
        habits.contains("reversed") ? VK_COMPARE_OP_GREATER : VK_COMPARE_OP_LESS};
    const VkPipelineColorBlendAttachmentState opaque{.colorWriteMask = 15};
    const VkPipelineColorBlendStateCreateInfo blending{
        .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
        .attachmentCount = colours_,
        .pAttachments = &opaque};
    const VkDynamicState changing = VK_DYNAMIC_STATE_VIEWPORT;
    const VkPipelineDynamicStateCreateInfo dynamic{VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO,
                                                   nullptr, 0, 1, &changing};
    const VkPipelineRenderingCreateInfo formats{
        VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO, nullptr, 0, colours_, &colour_format, depth_format};
    const VkGraphicsPipelineCreateInfo info{VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
                                            pass_ == VK_NULL_HANDLE ? &formats : nullptr,
                                            0,
                                            1 + colours_,
                                            stages,
                                            &input,
                                            &strip,
                                            nullptr,
                                            &viewport,
                                            &raster,
                                            &sampling,
                                            &test,
                                            &blending,
                                            &dynamic,
                                            layout,
                                            pass_};
    check(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, nullptr, &pipeline_));
    destroyers.emplace_front([pipeline = pipeline_] { vkDestroyPipeline(device, pipeline, nullptr); });
  }

  void begin(VkCommandBuffer commands) const {
    const VkClearValue clears[] = {{.depthStencil = {depth_of(0)}},
                                   {.color = {.float32 = {0.5F, 0.7F, 0.9F, 1}}}};
    if (pass_ != VK_NULL_HANDLE) {
      const VkRenderPassBeginInfo info{
          VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO, nullptr, pass_, framebuffer_, {{}, size_}, 2, clears};
      return vkCmdBeginRenderPass(commands, &info,
                                  habits.contains("secondary") ? VK_SUBPASS_CONTENTS_SECONDARY_COMMAND_BUFFERS
                                                               : VK_SUBPASS_CONTENTS_INLINE);
    }
    constexpr VkStructureType type = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO;
    const VkRenderingAttachmentInfo depth{type,
                                          nullptr,
                                          depth_.view,
                                          depth_layout,
                                          {},
                                          {},
                                          {},
                                          VK_ATTACHMENT_LOAD_OP_CLEAR,
                                          VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                          clears[0]};
    const VkRenderingAttachmentInfo colour{type,
                                           nullptr,
                                           colour_ != nullptr ? colour_->view : VK_NULL_HANDLE,
                                           colour_layout,
                                           {},
                                           {},
                                           {},
                                           colour_load_,
                                           VK_ATTACHMENT_STORE_OP_STORE,
                                           clears[1]};
    const VkRenderingInfo info{
        VK_STRUCTURE_TYPE_RENDERING_INFO, nullptr, 0, {{}, size_}, 1, 0, colours_, &colour, &depth};
    vkCmdBeginRendering(commands, &info);
  }

  [[nodiscard]] VkCommandBuffer begin_secondary() const {
    VkCommandBuffer commands = new_commands(VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    const VkCommandBufferInheritanceInfo within{VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO, nullptr,
                                                pass_};
    const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                        VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT, &within};
    check(vkBeginCommandBuffer(commands, &info));
    return commands;
  }

  VkExtent2D size_;
  Image depth_;
  const Image* colour_;
  std::uint32_t colours_;
  VkAttachmentLoadOp colour_load_;
  VkRenderPass pass_ = VK_NULL_HANDLE;
  VkFramebuffer framebuffer_ = VK_NULL_HANDLE;
  VkPipeline pipeline_ = VK_NULL_HANDLE;
};

void draw(VkCommandBuffer commands, Card card) {
  card.top_nearness = depth_of(card.top_nearness);
  card.bottom_nearness = depth_of(card.bottom_nearness);
  vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof card, &card);
  vkCmdDraw(commands, 4, 1, 0, 0);
}

void draw_mirrored(VkCommandBuffer commands, int times) {
  for (int time = 0; time < times; ++time) {
    for (Card card : scene_cards) {
      card.left = 1 - card.left, card.right = 1 - card.right;
      draw(commands, card);
    }
  }
}

// The shadow map has the picture's shape and the most draws, and the reflection is the scene's twin.
class Renderer {
 public:
  explicit Renderer(VkExtent2D size) : size_(size) {}

  void record(VkCommandBuffer commands, VkImage screen) const {
    const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    check(vkBeginCommandBuffer(commands, &info));
    vkCmdResetQueryPool(commands, queries_, 0, 1);
    shadows_.record(commands, [](VkCommandBuffer inner) { draw_mirrored(inner, 4); });
    reflection_.record(commands, [](VkCommandBuffer inner) { draw_mirrored(inner, 1); });
    scene_.record(commands, [&](VkCommandBuffer inner) { draw_scene(inner); });
    if (!habits.contains("clears-in-pass"))
      hud_.record(commands, [](VkCommandBuffer inner) { draw(inner, hud_card); });

    constexpr VkImageLayout general = VK_IMAGE_LAYOUT_GENERAL;
    constexpr VkImageSubresourceLayers first{VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1};
    const VkImageCopy copy{first, {}, first, {}, {size_.width, size_.height, 1}};
    const VkImageResolve resolve{first, {}, first, {}, copy.extent};
    transition(commands, colour_.handle, first.aspectMask, colour_layout, general);
    transition(commands, screen, first.aspectMask, VK_IMAGE_LAYOUT_UNDEFINED, general);
    samples == VK_SAMPLE_COUNT_1_BIT
        ? vkCmdCopyImage(commands, colour_.handle, general, screen, general, 1, &copy)
        : vkCmdResolveImage(commands, colour_.handle, general, screen, general, 1, &resolve);
    transition(commands, screen, first.aspectMask, general, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    check(vkEndCommandBuffer(commands));
  }

 private:
  void draw_scene(VkCommandBuffer commands) const {
    for (const Card& card : scene_cards) draw(commands, card);
    for (int count = habits.contains("crowded") ? 5000 : 0; count > 0; --count) {
      static constexpr Card speck{};
      vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof speck, &speck);
      vkCmdDraw(commands, 4, 1, 0, 0);
    }
    if (!habits.contains("clears-in-pass")) return;
    const VkClearAttachment depth{VK_IMAGE_ASPECT_DEPTH_BIT, 0, {.depthStencil = {depth_of(0)}}};
    const VkClearRect all{{{}, size_}, 0, 1};
    if (habits.contains("queries")) vkCmdBeginQuery(commands, queries_, 0, 0);
    vkCmdClearAttachments(commands, 1, &depth, 1, &all);
    draw(commands, hud_card);
    if (habits.contains("queries")) vkCmdEndQuery(commands, queries_, 0);
  }

  VkExtent2D size_, shadow_size_{2 * size_.width, 2 * size_.height};
  Image colour_{size_, colour_format}, depth_{size_, depth_format}, mirror_{size_, colour_format};
  Pass shadows_{shadow_size_, {shadow_size_, depth_format}, nullptr};
  Pass reflection_{size_, {size_, depth_format}, &mirror_};
  Pass scene_{size_, depth_, &colour_};
  Pass hud_{size_, depth_, &colour_, VK_ATTACHMENT_LOAD_OP_LOAD};
  VkQueryPool queries_ =
      own(vkCreateQueryPool, vkDestroyQueryPool,
          {VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, nullptr, 0, VK_QUERY_TYPE_OCCLUSION, 1});
};

void start_vulkan() {
  const char* layers[] = {"VK_LAYER_RELUME_standin", "VK_LAYER_KHRONOS_validation"};
  const char* surfaces = VK_KHR_SURFACE_EXTENSION_NAME;
  const bool is_dynamic = habits.contains("dynamic");
  const VkApplicationInfo version{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                  .apiVersion = is_dynamic ? VK_API_VERSION_1_3 : VK_API_VERSION_1_0};
  const VkInstanceCreateInfo instance_info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                           nullptr,
                                           0,
                                           &version,
                                           std::getenv("VIEWER_VALIDATE") != nullptr ? 2U : 1U,
                                           layers,
                                           1,
                                           &surfaces};
  check(vkCreateInstance(&instance_info, nullptr, &instance));
  std::uint32_t one = 1;
  check(vkEnumeratePhysicalDevices(instance, &one, &gpu));

  const float priority = 1;
  const char* swapchains = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
  const VkDeviceQueueCreateInfo queues{
      VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
  const VkPhysicalDeviceVulkan13Features features{
      .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .dynamicRendering = VK_TRUE};
  const VkDeviceCreateInfo info{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                is_dynamic ? &features : nullptr,
                                0,
                                1,
                                &queues,
                                0,
                                nullptr,
                                1,
                                &swapchains};
  check(vkCreateDevice(gpu, &info, nullptr, &device));
  vkGetDeviceQueue(device, 0, 0, &queue);
  pool = own(
      vkCreateCommandPool, vkDestroyCommandPool,
      {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr, VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT});
  const VkPushConstantRange card{VK_SHADER_STAGE_VERTEX_BIT, 0, sizeof(Card)};
  layout = own(vkCreatePipelineLayout, vkDestroyPipelineLayout,
               {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 0, nullptr, 1, &card});
}

void submit(VkCommandBuffer commands, VkSemaphore wait, VkSemaphore signal) {
  const std::uint32_t count = wait != VK_NULL_HANDLE ? 1 : 0;
  const VkSubmitInfo work{
      VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, count, &wait, &everything, 1, &commands, count, &signal};
  check(vkQueueSubmit(queue, 1, &work, VK_NULL_HANDLE));
}

void save(VkImage screen, VkExtent2D size, const char* file) {
  const std::size_t bytes = std::size_t{4} * size.width * size.height;
  const Buffer buffer(device, bytes, true);
  VkCommandBuffer commands = new_commands();
  const VkCommandBufferBeginInfo info{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
  check(vkBeginCommandBuffer(commands, &info));
  transition(commands, screen, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
             VK_IMAGE_LAYOUT_GENERAL);
  const VkBufferImageCopy all{
      0, 0, 0, {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, {}, {size.width, size.height, 1}};
  vkCmdCopyImageToBuffer(commands, screen, VK_IMAGE_LAYOUT_GENERAL, buffer.handle, 1, &all);
  check(vkEndCommandBuffer(commands));
  submit(commands, VK_NULL_HANDLE, VK_NULL_HANDLE);
  check(vkQueueWaitIdle(queue));
  std::ofstream(file, std::ios::binary).write(buffer.bytes, bytes);
}

double milliseconds_of_this_thread() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1e3 + time.tv_nsec * 1e-6;
}

void play(VkExtent2D size, int frames, const char* file) {
  VkSwapchainKHR swapchain =
      own(vkCreateSwapchainKHR, vkDestroySwapchainKHR,
          {VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR, nullptr, 0, reinterpret_cast<VkSurfaceKHR>(&size), 2,
           colour_format, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR, size, 1, copyable, VK_SHARING_MODE_EXCLUSIVE, 0,
           nullptr, VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR, VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR});
  std::uint32_t count = 0;
  check(vkGetSwapchainImagesKHR(device, swapchain, &count, nullptr));
  std::vector<VkImage> screens(count);
  check(vkGetSwapchainImagesKHR(device, swapchain, &count, screens.data()));
  std::deque<Renderer> renderers;
  while (renderers.size() < (habits.contains("alternates") ? 2U : 1U)) renderers.emplace_back(size);
  std::vector<VkCommandBuffer> commands;
  for (VkImage screen : screens) renderers[0].record(commands.emplace_back(new_commands()), screen);

  VkSemaphore acquired =
      own(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
  VkSemaphore drawn = own(vkCreateSemaphore, vkDestroySemaphore, {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO});
  std::uint32_t index = 0;
  for (int frame = 0; frame < frames; ++frame) {
    if (habits.contains("paced") && std::getchar() == EOF) break;
    check(vkAcquireNextImageKHR(device, swapchain, UINT64_MAX, acquired, VK_NULL_HANDLE, &index));
    const double start = milliseconds_of_this_thread();
    if (!habits.contains("records-once"))
      renderers[frame % renderers.size()].record(commands[index], screens[index]);
    submit(commands[index], acquired, drawn);
    const double milliseconds = milliseconds_of_this_thread() - start;
    const VkPresentInfoKHR info{
        VK_STRUCTURE_TYPE_PRESENT_INFO_KHR, nullptr, 1, &drawn, 1, &swapchain, &index};
    check(vkQueuePresentKHR(queue, &info));
    check(vkQueueWaitIdle(queue));
    if (!habits.contains("paced")) continue;
    fmt::print("frame {:.4f} ms\n", milliseconds);
    std::fflush(stdout);
  }
  save(screens[index], size, file);
}

}  // namespace

int main(int count, char** words) try {
  if (count < 5) throw std::runtime_error("too few words");
  habits = {words + 5, words + count};
  if (habits.contains("multisampled")) samples = VK_SAMPLE_COUNT_4_BIT;
  start_vulkan();
  const auto number = [&](int at) { return static_cast<std::uint32_t>(std::stoul(words[at])); };
  play({number(1), number(2)}, std::stoi(words[3]), words[4]);
  for (const auto& destroy : destroyers) destroy();
  vkDestroyDevice(device, nullptr);
  vkDestroyInstance(instance, nullptr);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "depth game: %s\n", error.what());
  return 1;
}
