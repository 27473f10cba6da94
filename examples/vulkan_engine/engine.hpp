#pragma once

#include <vulkan/vulkan.h>

#include <cstdint>
#include <functional>
#include <vector>

// What any engine has already: a device, two render targets, a scene and a user interface. It knows nothing
// of relume.
namespace example {

struct Camera {
  float slopes[2];
  float near;
  float sideways;
};

struct Target {
  VkFormat format;
  VkImageLayout layout;  // between draws
  VkImageAspectFlags aspect;
  VkImage image{};
  VkImageView view{};
};

class Engine {
 public:
  // `extend` may add to the request for the device.
  using Extend = std::function<const VkDeviceCreateInfo&(const Engine&, const VkDeviceCreateInfo&)>;
  Engine(VkExtent2D size, const Extend& extend);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  VkCommandBuffer begin_frame();
  void draw_scene(const Camera& camera) const;
  void draw_interface(VkRect2D panel) const;
  std::vector<std::uint32_t> end_frame();  // waits, and gives the RGBA pixels

  const VkExtent2D size;
  VkInstance instance{};
  VkPhysicalDevice gpu{};
  VkDevice device{};
  std::uint32_t family = 0;  // the first one draws, on every driver that can
  VkQueue queue{};
  Target colour{VK_FORMAT_R8G8B8A8_SRGB, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL, VK_IMAGE_ASPECT_COLOR_BIT};
  Target depth{VK_FORMAT_D32_SFLOAT, VK_IMAGE_LAYOUT_DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
               VK_IMAGE_ASPECT_DEPTH_BIT};

 private:
  VkDeviceMemory allocate(const VkMemoryRequirements& needs, VkMemoryPropertyFlags properties);
  void make_target(Target& target, VkImageUsageFlags usage);
  void make_pipeline();
  void change_layout(const Target& target, VkImageLayout from, VkImageLayout to) const;
  void begin_rendering(bool with_depth) const;

  std::vector<VkDeviceMemory> memories_;
  VkBuffer screen_{};
  void* screen_pixels_ = nullptr;
  VkPipelineLayout layout_{};
  VkPipeline pipeline_{};
  VkCommandPool pool_{};
  VkCommandBuffer commands_{};
};

}  // namespace example
