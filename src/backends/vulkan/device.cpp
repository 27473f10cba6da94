#include "backends/vulkan/device.hpp"

#include "backends/gpu/launch/weights.hpp"
#include "backends/vulkan/imports.hpp"
#include "backends/vulkan/queue.hpp"
#include "backends/vulkan/trials.hpp"

namespace relume::vulkan::compute {

VulkanGpu::VulkanGpu(Resources resources, DeviceInfo info, const WaveLayer& layer)
    : resources_(std::move(resources)), info_(std::move(info)), layer_(layer) {
  info_.architecture = name_of(layer.tier);
  if (!is_nvidia_through_vulkan(layer.family)) return;
  const PipelineForm prefetch = prefetch_form();
  resources_.prefetch = resources_.pipelines->compile({&prefetch, 1}).front();
}

std::unique_ptr<Semaphore> VulkanGpu::import_semaphore(SemaphoreHandleType type, std::intptr_t handle) {
  return import_fence(resources_.context, type, handle);
}

std::unique_ptr<Queue> VulkanGpu::make_queue() { return std::make_unique<OwnQueue>(resources_); }

std::unique_ptr<CallersCommands> VulkanGpu::make_callers_commands() {
  return std::make_unique<CommandBuffer>(resources_);
}

std::unique_ptr<gpu::Graph> VulkanGpu::make_graph(std::span<const gpu::Launch> launches) {
  if (!is_nvidia_through_vulkan(layer_.family) || info_.compute_units == 0) return nullptr;
  return std::make_unique<Schedule>(launches, info_.compute_units);
}

std::vector<gpu::Kernel> VulkanGpu::find_kernels(std::span<const gpu::KernelForm> forms) {
  std::vector<PipelineForm> pipelines;
  for (const gpu::KernelForm& form : forms)
    pipelines.push_back(pipeline_form(layer_, form, info_.is_software));
  std::vector<gpu::Kernel> kernels;
  for (VkPipeline pipeline : resources_.pipelines->compile(pipelines)) kernels.push_back({pipeline});
  return kernels;
}

std::shared_ptr<const Weights> VulkanGpu::load(const std::shared_ptr<const Model>& model) {
  return gpu::load_weights(shared_from_this(), *model);
}

std::shared_ptr<VulkanGpu> choose_layer(const Resources& resources, DeviceInfo info,
                                        std::span<const WaveLayer> layers) {
  std::multimap<Tier, std::string, std::greater<>> refusals;
  const auto reasons_above = [&](Tier tier) {
    std::string reasons;
    for (const auto& [refused, reason] : refusals) {
      if (refused > tier) reasons += (reasons.empty() ? "" : "; ") + reason;
    }
    return reasons;
  };
  const Context& context = *resources.context;
  for (const WaveLayer& layer : layers) {
    const bool has_matrices = layer.layout.side != 0;
    if (layer.tier > context.tier() || !can_run(context.gpu(), layer)) continue;
    try {
      if (layer.shader("dense") == nullptr)
        fail(Fault::unsupported, "this build's glslang was too old for them");
      if (has_matrices) check_lanes(resources, layer);
      info.shortfall = reasons_above(layer.tier);
      auto device = std::make_shared<VulkanGpu>(resources, info, layer);
      check_known_answer(*device);
      return device;
    } catch (const Failure& failure) {
      if (failure.fault() == Fault::out_of_memory) throw;
      refusals.emplace(layer.tier,
                       fmt::format("{} ({}): {}", name_of(layer.tier), layer.name, failure.what()));
    }
  }
  fail(Fault::device, "{}: no tier works: {}", info.id, reasons_above(Tier::none));
}

}  // namespace relume::vulkan::compute
