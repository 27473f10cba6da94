#pragma once

#include <string>

namespace relume::cli {

// Starts a process that outlives this one's exec, and prints `complaint` if this process then ends and no
// program that it started has shown a frame through the layer.
void watch_for_layer(const std::string& complaint);

}  // namespace relume::cli
