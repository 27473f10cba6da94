// Draws the panel over a swap chain with Dear ImGui.
#pragma once

#include "windows/d3d12/direct3d.hpp"
#include "windows/overlay/panel.hpp"

namespace relume::d3d12 {

struct Screen {
  ComPtr<IDXGISwapChain3> chain;
  ComPtr<ID3D12CommandQueue> queue;
  DXGI_COLOR_SPACE_TYPE colour_space = DXGI_COLOR_SPACE_RGB_FULL_G22_NONE_P709;

  // Never keep it: a swap chain cannot be resized while anyone holds one of its buffers.
  [[nodiscard]] ComPtr<ID3D12Resource> back_buffer() const;
};

// One at a time.
class Overlay {
 public:
  Overlay(ID3D12Resource* back_buffer, const std::filesystem::path& folder);
  Overlay(const Overlay&) = delete;
  Overlay& operator=(const Overlay&) = delete;
  ~Overlay();

  [[nodiscard]] bool suits(ID3D12Resource* back_buffer) const;
  // Changes `settings` as the player asks.
  void draw(const Screen& screen, const Input& input, const Status& status, hosts::Settings& settings);
  void finish() { lists_.finish(); }

 private:
  ComPtr<ID3D12Device> device_;
  DXGI_FORMAT format_;
  ComPtr<ID3D12DescriptorHeap> font_heap_;
  ComPtr<ID3D12DescriptorHeap> target_heap_;
  OwnLists lists_;
  Panel panel_;
  Clock::time_point drawn_at_ = Clock::now();
};

}  // namespace relume::d3d12
