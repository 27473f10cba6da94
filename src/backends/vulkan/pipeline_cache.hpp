#pragma once

#include <filesystem>

#include "backends/vulkan/context.hpp"

namespace relume::vulkan::compute {

// A VkPipelineCache with a file for each model of GPU in the user's cache folder. Drivers crash on data that
// is damaged or not theirs, so a digest covers the data, the driver and our shaders. Any other file is
// replaced.
class PipelineCache {
 public:
  explicit PipelineCache(const Context& context);

  [[nodiscard]] VkPipelineCache handle() const { return cache_.get(); }

  // If it has grown. Without a file, the next start is only slower, so a failure is not reported.
  void save();

 private:
  [[nodiscard]] std::string digest_of(std::string_view data) const;
  [[nodiscard]] std::string load() const;

  const Context& context_;
  std::filesystem::path file_;
  Owned<VkPipelineCache> cache_;
  std::mutex mutex_;
  std::size_t saved_bytes_ = 0;
};

}  // namespace relume::vulkan::compute
