// Draws the overlay onto a Direct3D 11 swap chain.
#pragma once

#include "overlay/overlay.hpp"
#include "windows/d3d11/direct3d.hpp"

namespace relume::d3d11 {

// One at a time, like the overlay that it holds.
class OverlayPainter {
 public:
  OverlayPainter(const Screen& screen, hosts::Host host);
  OverlayPainter(const OverlayPainter&) = delete;
  OverlayPainter& operator=(const OverlayPainter&) = delete;
  ~OverlayPainter();

  [[nodiscard]] ID3D11Device* device() const { return gpu_.device.Get(); }
  [[nodiscard]] bool suits(const Screen& screen) const { return screen.device.Get() == device(); }
  void draw(const Screen& screen, const overlay::Input& input, hosts::GameSession& session);

 private:
  Gpu gpu_;
  overlay::Overlay overlay_;
};

}  // namespace relume::d3d11
