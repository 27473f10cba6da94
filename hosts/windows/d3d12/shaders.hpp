#pragma once

#include "windows/d3d12/direct3d.hpp"

namespace relume::d3d12 {

// The three compute shaders in shaders/. They share a root signature: constants, four buffers, and a
// table of views.
class Shaders {
 public:
  enum Name { stage, flags, apply };
  static constexpr int input_views = 4;
  static constexpr int output_views = 2;
  using Buffers = std::array<D3D12_GPU_VIRTUAL_ADDRESS, 4>;

  explicit Shaders(ID3D12Device* device);

  // This changes the list's compute state and descriptor heaps, as FSR's own dispatch does.
  void bind(CommandList* list, Name name, const Buffers& buffers) const;
  static void bind_views(CommandList* list, ID3D12DescriptorHeap* heap, D3D12_GPU_DESCRIPTOR_HANDLE table);

  // A thread for each pixel of `extent`.
  template <class Constants>
  static void dispatch(CommandList* list, const Constants& constants, Size extent = {1, 1}) {
    list->SetComputeRoot32BitConstants(0, sizeof constants / 4, &constants, 0);
    list->Dispatch(divide_up(extent.width, 32), divide_up(extent.height, 8), 1);
  }

 private:
  ComPtr<ID3D12RootSignature> signature_;
  std::array<ComPtr<ID3D12PipelineState>, 3> pipelines_;
};

}  // namespace relume::d3d12
