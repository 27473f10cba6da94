#pragma once

namespace relume::cli {

// Has OpenGL draw through Vulkan, where the layer can see it. False if Mesa's Zink is not installed or has no
// GPU, or the user has chosen an OpenGL driver already.
bool turn_zink_on();

}  // namespace relume::cli
