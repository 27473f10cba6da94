// How the Windows proxy, under Wine, speaks with the Linux layer in the same process. Only Vulkan reaches
// both.
//
// The proxy makes an instance with this engine name, and calls vkGetPhysicalDeviceImageFormatProperties on
// it. Without the layer that is a harmless question. With it, `usage` is the message, and `maxResourceSize`
// the answer.
#pragma once

#include <cstdint>

namespace relume::hosts::layer_word {

inline constexpr char engine_name[] = "relume proxy";

inline constexpr std::uint32_t asks = 0x1;
inline constexpr std::uint32_t has_the_frame = 0x2;

inline constexpr std::uint64_t is_here = 0x72656C756D650001;
inline constexpr std::uint64_t lends_features = is_here + 1;  // every device has those of the GPU's best tier

}  // namespace relume::hosts::layer_word
