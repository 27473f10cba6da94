#pragma once

#include "backends/vulkan/command_buffer.hpp"
#include "backends/vulkan/wave_layers.hpp"

namespace relume::vulkan::compute {

// A third driver under the GPU launcher, which packs the weights and plans the launches as for HIP and CUDA.
class VulkanGpu final : public gpu::Gpu, public std::enable_shared_from_this<VulkanGpu> {
 public:
  VulkanGpu(Resources resources, DeviceInfo info, const WaveLayer& layer);

  [[nodiscard]] const Resources& resources() const { return resources_; }
  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] gpu::Family family() const override { return layer_.family; }

  Memory allocate(std::size_t bytes) override { return resources_.buffers->allocate(bytes); }
  Memory allocate_staging(std::size_t bytes) override { return resources_.buffers->allocate_staging(bytes); }
  [[nodiscard]] std::size_t allocated_bytes() const override { return resources_.buffers->allocated_bytes(); }
  Memory import_memory(const ExternalMemory& memory) override { return resources_.buffers->import(memory); }
  std::unique_ptr<Semaphore> import_semaphore(SemaphoreHandleType type, std::intptr_t handle) override;

  std::unique_ptr<Queue> make_queue() override;
  std::unique_ptr<CallersCommands> make_callers_commands() override;
  std::unique_ptr<Timestamp> make_timestamp() override { return compute::make_timestamp(resources_.context); }
  std::unique_ptr<gpu::Graph> make_graph(std::span<const gpu::Launch> launches) override;

  void compile_stages(std::span<const char* const> kernels) override {
    resources_.pipelines->compile_stages(kernels);
  }
  std::vector<gpu::Kernel> find_kernels(std::span<const gpu::KernelForm> forms) override;
  std::shared_ptr<const Weights> load(const std::shared_ptr<const Model>& model) override;

 private:
  Resources resources_;
  DeviceInfo info_;
  WaveLayer layer_;
};

// With the first of the layers that passes its trials. The info's `shortfall` says why better ones did not.
std::shared_ptr<VulkanGpu> choose_layer(const Resources& resources, DeviceInfo info,
                                        std::span<const WaveLayer> layers);

}  // namespace relume::vulkan::compute
