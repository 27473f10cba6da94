#pragma once

#include "files/enhancer.hpp"
#include "files/tasks.hpp"

namespace relume::files {

void enhance_video(const Task& task, Enhancer& enhancer, const EnhanceOptions& options);

// Frames of options.raw_size with no header, from stdin to stdout.
void enhance_raw_frames(Enhancer& enhancer, const EnhanceOptions& options);

}  // namespace relume::files
