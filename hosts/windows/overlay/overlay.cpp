#include "windows/overlay/overlay.hpp"

#include <imgui.h>
#include <imgui_impl_dx12.h>

#include <algorithm>

namespace relume::d3d12 {

ComPtr<ID3D12Resource> Screen::back_buffer() const {
  ComPtr<ID3D12Resource> buffer;
  check(chain->GetBuffer(chain->GetCurrentBackBufferIndex(), IID_PPV_ARGS(&buffer)),
        "IDXGISwapChain::GetBuffer");
  return buffer;
}

Overlay::Overlay(ID3D12Resource* back_buffer, const std::filesystem::path& folder)
    : device_(device_of(back_buffer)),
      format_(back_buffer->GetDesc().Format),
      font_heap_(make_heap(device_.Get(), D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1)),
      target_heap_(make_heap(device_.Get(), D3D12_DESCRIPTOR_HEAP_TYPE_RTV, OwnLists::count)),
      lists_(device_.Get()),
      panel_(folder) {
  ImGui::CreateContext();
  ImGui::GetIO().IniFilename = nullptr;
  ImGui_ImplDX12_Init(device_.Get(), OwnLists::count, format_, font_heap_.Get(),
                      font_heap_->GetCPUDescriptorHandleForHeapStart(),
                      font_heap_->GetGPUDescriptorHandleForHeapStart());
  const float scale = std::max(1U, back_buffer->GetDesc().Height / 700);
  ImFontConfig font;
  font.SizePixels = 13 * scale;
  ImGui::GetIO().Fonts->AddFontDefault(&font);
  ImGui::GetStyle().ScaleAllSizes(scale);
  if (ImGui_ImplDX12_CreateDeviceObjects()) return;
  ImGui_ImplDX12_Shutdown();
  ImGui::DestroyContext();
  fail(Fault::device, "its shaders do not compile");
}

Overlay::~Overlay() {
  finish();
  ImGui_ImplDX12_Shutdown();
  ImGui::DestroyContext();
}

bool Overlay::suits(ID3D12Resource* back_buffer) const {
  return device_of(back_buffer).Get() == device_.Get() && back_buffer->GetDesc().Format == format_;
}

void Overlay::draw(const Screen& screen, const Input& input, const Status& status,
                   hosts::Settings& settings) {
  const ComPtr<ID3D12Resource> buffer = screen.back_buffer();
  const auto now = Clock::now();
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(buffer->GetDesc().Width),
                    static_cast<float>(buffer->GetDesc().Height)};
  io.DeltaTime =
      std::clamp(std::chrono::duration<float>(now - std::exchange(drawn_at_, now)).count(), 1e-4F, 1.0F);
  io.MousePos = {input.mouse_x * io.DisplaySize.x, input.mouse_y * io.DisplaySize.y};
  io.MouseDown[0] = input.mouse_down;
  io.MouseDrawCursor = true;  // games hide the system's
  ImGui::NewFrame();
  panel_.show(input, status, settings);
  ImGui::Render();

  CommandList* list = lists_.begin();
  const std::size_t step = device_->GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_RTV);
  const D3D12_CPU_DESCRIPTOR_HANDLE target{target_heap_->GetCPUDescriptorHandleForHeapStart().ptr +
                                           ImGui::GetFrameCount() % OwnLists::count * step};
  device_->CreateRenderTargetView(buffer.Get(), nullptr, target);
  transition(list, buffer.Get(), D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_RENDER_TARGET);
  list->OMSetRenderTargets(1, &target, FALSE, nullptr);
  list->SetDescriptorHeaps(1, font_heap_.GetAddressOf());
  ImGui_ImplDX12_RenderDrawData(ImGui::GetDrawData(), list);
  transition(list, buffer.Get(), D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_PRESENT);
  lists_.execute(screen.queue.Get());
}

}  // namespace relume::d3d12
