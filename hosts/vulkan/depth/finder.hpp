// Finds the scene's depth on one device: it hears what the program submits, and answers at each present.
#pragma once

#include <optional>

#include "common/settings.hpp"
#include "vulkan/depth/scene_depth.hpp"

namespace relume::vulkan {

struct RecordedPass {
  hosts::DepthPass facts;
  std::shared_ptr<const DepthImage> image;
  std::shared_ptr<const DepthCopy> copy;  // it must outlive the commands
};

// Any thread may call.
class DepthFinder {
 public:
  // What a command buffer is to copy.
  struct Search {
    Size picture;
    hosts::CopyRule rule;
  };

  DepthFinder(const DeviceCalls& calls, Adapter adapter, bool is_zink)
      : vk{calls}, targets(vk, adapter.memory), is_zink(is_zink), adapter_(std::move(adapter)) {}

  // Without a picture, the search ends and its memory is freed.
  void search_for(std::optional<Size> picture);
  [[nodiscard]] bool is_searching() const { return is_searching_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::optional<Search> search() const;

  [[nodiscard]] bool is_worth_copying(const DepthImage& image, Size picture) const;
  std::shared_ptr<const DepthCopy> copy_for(const hosts::DepthShape& shape);

  void submitted(VkQueue queue, std::span<const RecordedPass> passes);

  struct Found {
    std::optional<SceneDepth> depth;
    std::string description;
  };
  Found end_frame(VkQueue queue, const hosts::Settings& settings);

  const DepthCalls vk;
  DepthTargets targets;
  const bool is_zink;

 private:
  const Adapter adapter_;
  std::atomic<bool> is_searching_ = false;
  mutable std::mutex mutex_;
  Search search_;
  std::vector<RecordedPass> frame_;
  std::uint64_t frames_searched_ = 0;
  VkQueue copying_queue_ = VK_NULL_HANDLE;
  hosts::DepthChoice choice_;
  std::vector<std::weak_ptr<const DepthCopy>> copies_;  // one for each shape
  std::shared_ptr<const DepthCopy> chosen_copy_;
  std::optional<Shader> shader_;
};

}  // namespace relume::vulkan
