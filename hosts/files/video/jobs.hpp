#pragma once

#include "files/enhancer.hpp"
#include "files/tasks.hpp"

namespace relume::files {

// From a clip, or Y4M on stdin, to a clip, to numbered pictures, or to Y4M on stdout. "-" names both streams.
void enhance_video(const Task& task, Enhancer& enhancer, const EnhanceOptions& options);

// Frames of options.raw_size with no header, from stdin to stdout.
void enhance_raw_frames(Enhancer& enhancer, const EnhanceOptions& options);

}  // namespace relume::files
