// Small tools over Direct3D 12. The proxy imports neither it nor DXGI: it may be dxgi.dll itself.
#pragma once

#include <d3d12.h>
#include <dxgi1_4.h>
#include <wrl/client.h>

#include <array>
#include <chrono>
#include <cstdint>

#include "base/error.hpp"
#include "base/windows.hpp"

namespace relume::d3d12 {

using Microsoft::WRL::ComPtr;
using CommandList = ID3D12GraphicsCommandList;
using State = D3D12_RESOURCE_STATES;
using Clock = std::chrono::steady_clock;
using Milliseconds = std::chrono::milliseconds;

// Far past the system's watchdog: a GPU that takes longer is lost.
inline constexpr Milliseconds longest_gpu_wait{40'000};

void check(HRESULT result, const char* call);

std::filesystem::path system_folder();
// Null if the library or the function is missing.
void* find_system_function(const char* library, const char* name);

ComPtr<ID3D12Device> device_of(ID3D12DeviceChild* child);

enum class Memory { device, shared, host };

// Shaders can write it. It is in the common state between our commands.
ComPtr<ID3D12Resource> make_buffer(ID3D12Device* device, std::size_t bytes, Memory memory);
std::byte* map(ID3D12Resource* host_buffer);
ComPtr<ID3D12Fence> make_fence(ID3D12Device* device, D3D12_FENCE_FLAGS flags = D3D12_FENCE_FLAG_NONE);
ComPtr<ID3D12CommandQueue> make_queue(ID3D12Device* device, D3D12_COMMAND_LIST_TYPE type);
ComPtr<ID3D12DescriptorHeap> make_heap(ID3D12Device* device, D3D12_DESCRIPTOR_HEAP_TYPE type, unsigned count);
SystemHandle share(ID3D12Device* device, ID3D12DeviceChild* object);

void transition(CommandList* list, ID3D12Resource* resource, State from, State to);
// Later shaders see what earlier ones wrote.
void order_writes(CommandList* list);

// False if the time runs out first.
bool wait_for(ID3D12Fence* fence, std::uint64_t value, Milliseconds limit);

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
  bool finish() { return wait_for(fence_.Get(), executed_, longest_gpu_wait); }

 private:
  std::array<ComPtr<ID3D12CommandAllocator>, count> allocators_;
  ComPtr<CommandList> list_;
  ComPtr<ID3D12Fence> fence_;
  std::uint64_t executed_ = 0;
  bool open_ = true;
};

}  // namespace relume::d3d12
