// Small tools over Direct3D 12.
#pragma once

#include <d3d12.h>
#include <dxgi1_4.h>
#include <relume/relume.h>
#include <wrl/client.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <functional>

#include "base/error.hpp"
#include "base/size.hpp"
#include "base/windows.hpp"

namespace relume::d3d12 {

using Microsoft::WRL::ComPtr;
using CommandList = ID3D12GraphicsCommandList;
using State = D3D12_RESOURCE_STATES;
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;

inline constexpr State writable = D3D12_RESOURCE_STATE_UNORDERED_ACCESS;
inline constexpr State readable = D3D12_RESOURCE_STATE_NON_PIXEL_SHADER_RESOURCE;

// Far past the system's watchdog: a GPU that takes longer is lost.
inline constexpr Milliseconds longest_gpu_wait{40'000};

void check(HRESULT result, const char* call);
// Fails if the device has been removed.
void check_alive(ID3D12Device* device);

// Never ask a resource: under ReShade it names a wrapper, whose lists the real queue cannot run.
ComPtr<ID3D12Device> device_of(ID3D12CommandQueue* queue);
ComPtr<ID3D12Device> device_of(CommandList* list);

Size size_of(ID3D12Resource* texture);

enum class Memory { device, shared, host };

// Shaders can write it. It is in the common state between our commands.
ComPtr<ID3D12Resource> make_buffer(ID3D12Device* device, std::size_t bytes, Memory memory);
// It starts readable.
ComPtr<ID3D12Resource> make_texture(ID3D12Device* device, Size size, DXGI_FORMAT format);
std::byte* map(ID3D12Resource* host_buffer);
ComPtr<ID3D12Fence> make_fence(ID3D12Device* device, D3D12_FENCE_FLAGS flags = D3D12_FENCE_FLAG_NONE);
ComPtr<ID3D12CommandQueue> make_queue(ID3D12Device* device, D3D12_COMMAND_LIST_TYPE type);
ComPtr<ID3D12DescriptorHeap> make_heap(ID3D12Device* device, D3D12_DESCRIPTOR_HEAP_TYPE type, unsigned count);
SystemHandle share(ID3D12Device* device, ID3D12DeviceChild* object);

void transition(CommandList* list, ID3D12Resource* resource, State from, State to);
// Later shaders see what earlier ones wrote.
void order_writes(CommandList* list);

// Both are false if the time runs out first.
bool wait_for(ID3D12Fence* fence, std::uint64_t value, Milliseconds limit);
bool poll_until(const std::function<bool()>& condition, Milliseconds limit);

// Command lists of our own, used in turn.
class OwnLists {
 public:
  static constexpr int count = 8;

  explicit OwnLists(ID3D12Device* device);
  OwnLists(const OwnLists&) = delete;
  OwnLists& operator=(const OwnLists&) = delete;
  ~OwnLists() { finish(); }

  CommandList* begin();
  void execute(ID3D12CommandQueue* queue);
  [[nodiscard]] bool is_finished() const { return fence_->GetCompletedValue() >= executed_; }
  bool finish() { return wait_for(fence_.Get(), executed_, longest_gpu_wait); }

 private:
  std::array<ComPtr<ID3D12CommandAllocator>, count> allocators_;
  ComPtr<CommandList> list_;
  ComPtr<ID3D12Fence> fence_;
  std::uint64_t executed_ = 0;
  bool open_ = true;
};

relume_encoding encoding_of(DXGI_FORMAT back_buffer, DXGI_COLOR_SPACE_TYPE colour_space);

struct Screen {
  ComPtr<IDXGISwapChain3> chain;
  ComPtr<ID3D12CommandQueue> queue;
  DXGI_COLOR_SPACE_TYPE colour_space = DXGI_COLOR_SPACE_RGB_FULL_G22_NONE_P709;

  // Never keep it: a swap chain cannot be resized while anyone holds one of its buffers.
  [[nodiscard]] ComPtr<ID3D12Resource> back_buffer() const;
  [[nodiscard]] relume_encoding encoding() const;
};

}  // namespace relume::d3d12
