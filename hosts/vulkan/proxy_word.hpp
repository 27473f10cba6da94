// The layer's side of common/layer_word.hpp. Any thread may call.
#pragma once

#include <cstdint>

namespace relume::vulkan {

void note_presenting_device(bool has_features);
std::uint64_t answer_proxy(std::uint32_t message);

// Whether the proxy has had a frame lately. If so the pass, the overlay and the keys are its.
bool proxy_has_the_frames();
void count_present_beside_proxy();

}  // namespace relume::vulkan
