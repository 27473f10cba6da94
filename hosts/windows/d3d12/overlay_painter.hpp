// Draws the overlay onto a Direct3D 12 swap chain.
#pragma once

#include "overlay/overlay.hpp"
#include "windows/d3d12/direct3d.hpp"

namespace relume::d3d12 {

// One at a time, like the overlay that it holds.
class OverlayPainter {
 public:
  OverlayPainter(const Screen& screen, const hosts::Host& host);
  OverlayPainter(const OverlayPainter&) = delete;
  OverlayPainter& operator=(const OverlayPainter&) = delete;
  ~OverlayPainter();

  [[nodiscard]] ID3D12Device* device() const { return device_.Get(); }
  [[nodiscard]] bool suits(const Screen& screen) const;
  void draw(const Screen& screen, const overlay::Input& input, hosts::GameSession& session);
  void finish() { lists_.finish(); }

 private:
  ComPtr<ID3D12Device> device_;
  DXGI_FORMAT format_;
  ComPtr<ID3D12DescriptorHeap> font_heap_;
  ComPtr<ID3D12DescriptorHeap> target_heap_;
  OwnLists lists_;
  overlay::Overlay overlay_;
};

}  // namespace relume::d3d12
