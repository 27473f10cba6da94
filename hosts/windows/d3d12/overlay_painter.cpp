#include "windows/d3d12/overlay_painter.hpp"

#include <imgui.h>
#include <imgui_impl_dx12.h>

namespace relume::d3d12 {

OverlayPainter::OverlayPainter(const Screen& screen, const hosts::Host& host)
    : device_(device_of(screen.queue.Get())),
      format_(screen.back_buffer()->GetDesc().Format),
      font_heap_(make_heap(device_.Get(), D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1)),
      target_heap_(make_heap(device_.Get(), D3D12_DESCRIPTOR_HEAP_TYPE_RTV, OwnLists::count)),
      lists_(device_.Get()),
      overlay_(size_of(screen.back_buffer().Get()), host) {
  ImGui_ImplDX12_Init(device_.Get(), OwnLists::count, format_, font_heap_.Get(),
                      font_heap_->GetCPUDescriptorHandleForHeapStart(),
                      font_heap_->GetGPUDescriptorHandleForHeapStart());
  if (ImGui_ImplDX12_CreateDeviceObjects()) return;
  ImGui_ImplDX12_Shutdown();
  fail(Fault::device, "its shaders do not compile");
}

OverlayPainter::~OverlayPainter() {
  finish();
  ImGui_ImplDX12_Shutdown();
}

bool OverlayPainter::suits(const Screen& screen) const {
  return device_of(screen.queue.Get()).Get() == device() && screen.back_buffer()->GetDesc().Format == format_;
}

void OverlayPainter::draw(const Screen& screen, const overlay::Input& input, hosts::GameSession& session) {
  const ComPtr<ID3D12Resource> buffer = screen.back_buffer();
  ImDrawData* shapes = overlay_.lay_out(size_of(buffer.Get()), screen.encoding(), input, session);

  CommandList* list = lists_.begin();
  const std::size_t step = device_->GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_RTV);
  const D3D12_CPU_DESCRIPTOR_HANDLE target{target_heap_->GetCPUDescriptorHandleForHeapStart().ptr +
                                           ImGui::GetFrameCount() % OwnLists::count * step};
  device_->CreateRenderTargetView(buffer.Get(), nullptr, target);
  transition(list, buffer.Get(), D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_RENDER_TARGET);
  list->OMSetRenderTargets(1, &target, FALSE, nullptr);
  list->SetDescriptorHeaps(1, font_heap_.GetAddressOf());
  ImGui_ImplDX12_RenderDrawData(shapes, list);
  transition(list, buffer.Get(), D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_PRESENT);
  lists_.execute(screen.queue.Get());
}

}  // namespace relume::d3d12
