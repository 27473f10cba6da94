// vkd3d-proton's way to the Vulkan objects behind a Direct3D 12 device, from version 2.14 on.
#pragma once

#include <relume/relume.hpp>

#include "base/vulkan.hpp"
#include "windows/d3d12/direct3d.hpp"

namespace relume::proton {

struct InteropDevice;

class Vkd3d {
 public:
  // Null if the device is another's.
  static std::shared_ptr<const Vkd3d> behind(ID3D12Device* device);

  explicit Vkd3d(d3d12::ComPtr<ID3D12Device> device, InteropDevice* interop);
  Vkd3d(const Vkd3d&) = delete;
  Vkd3d& operator=(const Vkd3d&) = delete;
  ~Vkd3d();

  // With the tier that the device's own features allow. This object must outlive the result.
  [[nodiscard]] api::Device adopt() const;

  struct Buffer {
    api::Buffer buffer;
    std::size_t offset;  // vkd3d-proton puts several resources into one buffer
  };
  [[nodiscard]] Buffer wrap(const api::Device& adopted, ID3D12Resource* buffer) const;

  // Gives the action the command buffer that the list is recording into.
  void record(d3d12::CommandList* list, const std::function<void(VkCommandBuffer)>& action) const;

 private:
  d3d12::ComPtr<ID3D12Device> device_;
  InteropDevice* interop_;
  d3d12::ComPtr<ID3D12CommandQueue> queue_;  // for loading models
};

}  // namespace relume::proton
