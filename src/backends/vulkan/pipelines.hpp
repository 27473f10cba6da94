#pragma once

#include <map>

#include "backends/vulkan/pipeline_cache.hpp"
#include "backends/vulkan/shaders.hpp"

namespace relume::vulkan::compute {

inline constexpr std::uint32_t push_constant_bytes = 128;  // the most that every device takes

struct PipelineForm {
  const Shader* shader;
  std::vector<std::uint32_t> constants;  // by constant_id
  std::uint32_t lanes = 0;               // in each subgroup, all of them active; 0 leaves it to the driver
  bool rounds_as_written = false;

  friend auto operator<=>(const PipelineForm&, const PipelineForm&) = default;
};

// Each pipeline is compiled once, and lasts as long as this. Any thread may call.
class Pipelines {
 public:
  explicit Pipelines(std::shared_ptr<Context> context);

  // Shaders have no descriptors, so all share one layout.
  [[nodiscard]] VkPipelineLayout layout() const { return layout_.get(); }

  // Those that are new are compiled on all cores.
  std::vector<VkPipeline> compile(std::span<const PipelineForm> forms);
  void compile_stages(std::span<const char* const> kernels);
  [[nodiscard]] VkPipeline stage(std::string_view kernel);

 private:
  [[nodiscard]] Owned<VkPipeline> make_pipeline(const PipelineForm& form) const;
  [[nodiscard]] VkPipeline find(const PipelineForm& form);

  std::shared_ptr<Context> context_;
  VkPhysicalDeviceFloatControlsProperties float_controls_;
  PipelineCache cache_;
  Owned<VkPipelineLayout> layout_;
  std::mutex mutex_;
  std::map<PipelineForm, Owned<VkPipeline>> pipelines_;
};

}  // namespace relume::vulkan::compute
