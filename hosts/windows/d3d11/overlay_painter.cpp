#include "windows/d3d11/overlay_painter.hpp"

#include <imgui.h>
#include <imgui_impl_dx11.h>

#include "windows/d3d12/formats.hpp"

namespace relume::d3d11 {
namespace {

const hosts::Host& with_depth(hosts::Host& host) {
  host.finds_depth = true;
  return host;
}

}  // namespace

OverlayPainter::OverlayPainter(const Screen& screen, hosts::Host host)
    : gpu_(screen.device), overlay_(size_of(screen.back_buffer().Get()), with_depth(host)) {
  ImGui_ImplDX11_Init(device(), gpu_.context.Get());
  if (ImGui_ImplDX11_CreateDeviceObjects()) return;
  ImGui_ImplDX11_Shutdown();
  fail(Fault::device, "its shaders do not compile");
}

OverlayPainter::~OverlayPainter() { ImGui_ImplDX11_Shutdown(); }

void OverlayPainter::draw(const Screen& screen, const overlay::Input& input, hosts::GameSession& session) {
  const ComPtr<Texture> buffer = screen.back_buffer();
  // An _SRGB format encodes what is drawn to it.
  const bool encodes =
      d3d12::colour_format(description_of(buffer.Get()).Format).kind == d3d12::ColourFormat::srgb;
  ImDrawData* shapes = overlay_.lay_out(size_of(buffer.Get()),
                                        encodes ? RELUME_ENCODING_LINEAR : screen.encoding(), input, session);
  ComPtr<ID3D11RenderTargetView> target;
  check(device()->CreateRenderTargetView(buffer.Get(), nullptr, &target), "CreateRenderTargetView");
  gpu_.borrow([&] {
    gpu_.context->OMSetRenderTargets(1, target.GetAddressOf(), nullptr);
    ImGui_ImplDX11_RenderDrawData(shapes);
  });
}

}  // namespace relume::d3d11
