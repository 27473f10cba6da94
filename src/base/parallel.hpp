#pragma once

#include <cstddef>
#include <functional>

namespace relume {

// Calls task(index) for each index below `count`, on all cores. If tasks throw, so does this, once all have
// ended.
void in_parallel(std::size_t count, const std::function<void(std::size_t)>& task);

}  // namespace relume
