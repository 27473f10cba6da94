// One of the program's command buffers while it is recorded: what it draws to which depth, and the copies.
#pragma once

#include "vulkan/depth/finder.hpp"
#include "vulkan/depth/pass_start.hpp"

namespace relume::vulkan {

class WatchedCommands {
 public:
  WatchedCommands(DepthFinder& finder, VkCommandBuffer handle) : finder_(finder), handle_(handle) {}

  [[nodiscard]] const DepthCalls& next() const { return finder_.vk; }
  [[nodiscard]] bool is_searching() const { return search_.has_value(); }
  [[nodiscard]] std::span<const RecordedPass> passes() const { return passes_; }

  void begin();
  void draw(std::uint64_t work) { work_ += work; }
  // Queries and the like must end in the pass that they began in.
  void count_open_scopes(int change) { open_scopes_ += change; }

  // While searching, and before the driver hears of them.
  void begin_pass(VkRenderPassBeginInfo& request);
  void begin_pass(VkRenderingInfo& request);
  void set_viewport(const VkViewport& viewport);
  void clear_in_pass(float depth, const VkRect2D& area);
  void clear(VkImage image, float depth);
  void execute(const WatchedCommands& secondary);

  // After the driver has.
  void end_pass();

 private:
  struct OpenPass {
    std::shared_ptr<const DepthView> view;
    VkImageLayout final_layout{};
    hosts::DepthPass facts;
    bool may_copy = false;
  };

  OpenPass& open(std::shared_ptr<const DepthView> view, VkImageLayout layout, VkAttachmentLoadOp load,
                 float cleared_to, bool has_colour);
  hosts::KnownWork& known_of(const DepthImage& image);
  [[nodiscard]] hosts::KnownWork known_after(const OpenPass& pass);
  [[nodiscard]] std::shared_ptr<const DepthCopy> copy_if_wanted(const OpenPass& pass);
  void close(const OpenPass& pass, std::shared_ptr<const DepthCopy> copy);
  void weigh_viewport(const VkViewport& viewport, std::uint64_t work);

  DepthFinder& finder_;
  std::uint64_t work_ = 0;  // since the pass began
  int open_scopes_ = 0;
  VkCommandBuffer handle_;
  std::optional<DepthFinder::Search> search_;
  std::optional<OpenPass> pass_;
  std::optional<RenderPassStart> render_pass_;
  std::optional<RenderingStart> rendering_;
  std::vector<RecordedPass> passes_;
  std::vector<std::pair<const DepthImage*, hosts::KnownWork>> known_work_;  // a map would allocate each frame

  VkViewport viewport_{}, busiest_viewport_{};
  std::uint64_t work_before_viewport_ = 0, busiest_work_ = 0;
};

}  // namespace relume::vulkan
