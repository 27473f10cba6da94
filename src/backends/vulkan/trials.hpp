// What a wave layer must pass on a device before it is used. Each check fails with the reason.
#pragma once

#include "backends/vulkan/command_buffer.hpp"
#include "backends/vulkan/wave_layers.hpp"

namespace relume::vulkan::compute {

// Whether the device lists the layer's matrices, if it has any, and gives subgroups of its size.
bool can_run(const PhysicalDevice& gpu, const WaveLayer& layer);

// Has each lane say which elements it holds.
void check_lanes(const Resources& resources, const WaveLayer& layer);

// Runs one block on a few windows, and compares it with the exact arithmetic.
void check_known_answer(Device& device);

}  // namespace relume::vulkan::compute
