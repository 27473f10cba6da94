// The program's depth images, and the views, framebuffers and render passes through which it draws to them.
#pragma once

#include <atomic>
#include <mutex>
#include <shared_mutex>
#include <unordered_map>

#include "common/depth_choice.hpp"
#include "vulkan/depth/calls.hpp"

namespace relume::vulkan {

// Any thread may call.
template <class Handle, class Value>
class Table {
 public:
  void add(Handle handle, std::shared_ptr<const Value> value) {
    const std::unique_lock lock(mutex_);
    values_.insert_or_assign(handle, std::move(value));
  }
  void remove(Handle handle) {
    const std::unique_lock lock(mutex_);
    values_.erase(handle);
  }
  [[nodiscard]] std::shared_ptr<const Value> find(Handle handle) const {
    const std::shared_lock lock(mutex_);
    const auto found = values_.find(handle);
    return found == values_.end() ? nullptr : found->second;
  }

 private:
  mutable std::shared_mutex mutex_;
  std::unordered_map<Handle, std::shared_ptr<const Value>> values_;
};

struct DepthImage {
  VkImage handle;
  hosts::DepthShape shape;
  bool is_readable;
  mutable std::atomic<int> frames_passed_over = 0;
};

struct DepthView {
  VkImageView handle;
  std::shared_ptr<const DepthImage> image;
  std::uint32_t layer;
};

// A render pass with depth, and two that are compatible with it.
struct RenderPass {
  std::uint32_t depth = 0;  // among its attachments
  VkAttachmentLoadOp load{};
  VkImageLayout layout{}, final_layout{};
  bool has_colour = false;
  Owned<VkRenderPass> storing;   // keeps what the program would discard
  Owned<VkRenderPass> resuming;  // goes on where that one has ended; null if none can
};

class DepthTargets {
 public:
  DepthTargets(const DepthCalls& vk, const VkPhysicalDeviceMemoryProperties& memory);

  // The usage that lets a depth image be copied. Others keep theirs.
  [[nodiscard]] VkImageUsageFlags readable(VkImageUsageFlags usage) const;
  [[nodiscard]] VkImageCreateInfo readable(VkImageCreateInfo request) const;

  void add(VkImage image, const VkImageCreateInfo& request);
  void add(VkImageView view, const VkImageViewCreateInfo& request);
  void add(VkFramebuffer framebuffer, const VkFramebufferCreateInfo& request);
  void add(VkRenderPass pass, const VkRenderPassCreateInfo& request);
  void add(VkRenderPass pass, const VkRenderPassCreateInfo2& request);

  Table<VkImage, DepthImage> images;
  Table<VkImageView, DepthView> views;
  Table<VkFramebuffer, std::vector<VkImageView>> framebuffers;
  Table<VkRenderPass, RenderPass> passes;

 private:
  const DepthCalls& vk_;
  bool has_lazy_memory_;
};

}  // namespace relume::vulkan
