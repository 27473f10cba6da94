#pragma once

#include <span>

#include "files/enhancer.hpp"
#include "files/tasks.hpp"

namespace relume::files {

// Enhances pictures and dumps in their order, while other threads read ahead and write behind. Each file that
// fails is reported; the result is how many did.
std::size_t enhance_pictures(std::span<const Task> tasks, Enhancer& enhancer, const EnhanceOptions& options);

// The results become the frames of one video, which is written only if none fails.
void enhance_to_movie(std::span<const Task> tasks, Enhancer& enhancer, const EnhanceOptions& options);

}  // namespace relume::files
