#pragma once

#include "vulkan/presented.hpp"
#include "vulkan/shared.hpp"

namespace relume::vulkan {

// Copies the columns from `left` on, between two barriers. The image is presentable after either copy, so
// that the second can be left out.
void record_copy(const DeviceCalls& vk, Recording recording, const Presented& image,
                 const FrameBuffer& buffer, Direction direction, std::uint32_t left);

}  // namespace relume::vulkan
