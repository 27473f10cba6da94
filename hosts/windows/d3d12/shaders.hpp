#pragma once

#include <span>

#include "base/size.hpp"
#include "windows/d3d12/direct3d.hpp"

namespace relume::d3d12 {

// The three compute shaders in shaders/. They share a root signature: constants, four buffers, three
// textures.
class Shaders {
 public:
  enum Name { stage, flags, apply };
  static constexpr int texture_count = 3;
  using Buffers = std::array<D3D12_GPU_VIRTUAL_ADDRESS, 4>;

  explicit Shaders(ID3D12Device* device);

  // This changes the list's compute state and descriptor heaps, as FSR's own dispatch does.
  void bind(CommandList* list, Name name, const Buffers& buffers) const;
  // Fills the next table of a ring, for the shader that is bound. A null resource reads as zero.
  void bind_textures(CommandList* list,
                     std::span<const std::pair<ID3D12Resource*, DXGI_FORMAT>, texture_count> textures);

  // A thread for each pixel of `extent`.
  template <class Constants>
  static void dispatch(CommandList* list, const Constants& constants, Size extent = {1, 1}) {
    list->SetComputeRoot32BitConstants(0, sizeof constants / 4, &constants, 0);
    list->Dispatch(divide_up(extent.width, 32), divide_up(extent.height, 8), 1);
  }

 private:
  ComPtr<ID3D12Device> device_;
  ComPtr<ID3D12RootSignature> signature_;
  std::array<ComPtr<ID3D12PipelineState>, 3> pipelines_;
  ComPtr<ID3D12DescriptorHeap> heap_;
  unsigned next_table_ = 0;
};

}  // namespace relume::d3d12
