// What the layer shows over the picture. The process has one overlay, which all of its windows share.
#pragma once

#include <functional>

#include "vulkan/swapchain.hpp"

struct ImDrawData;

namespace relume::vulkan {

// Calls `paint` with the shapes for this frame, if it has any. Any thread may call.
void show_overlay(const Picture& picture, bool shows_depth,
                  const std::function<void(const ImDrawData&)>& paint);

}  // namespace relume::vulkan
