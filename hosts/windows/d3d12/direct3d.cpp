#include "windows/d3d12/direct3d.hpp"

#include <utility>

#include "common/dlssnr_on_amd_lines.hpp"

namespace relume::d3d12 {
namespace {

ComPtr<ID3D12Device> parent_of(ID3D12DeviceChild* child) {
  ComPtr<ID3D12Device> device;
  check(child->GetDevice(IID_PPV_ARGS(&device)), "GetDevice");
  return device;
}

}  // namespace

void check(HRESULT result, const char* call) {
  if (FAILED(result)) fail(Fault::device, "{} failed {:#010x}", call, static_cast<std::uint32_t>(result));
}

void check_alive(ID3D12Device* device) {
  const HRESULT cause = device->GetDeviceRemovedReason();
  if (FAILED(cause)) fail(Fault::device, hosts::lines::device_removed, static_cast<std::uint32_t>(cause));
}

ComPtr<ID3D12Device> device_of(ID3D12CommandQueue* queue) { return parent_of(queue); }
ComPtr<ID3D12Device> device_of(CommandList* list) { return parent_of(list); }

Size size_of(ID3D12Resource* texture) {
  const D3D12_RESOURCE_DESC description = texture->GetDesc();
  return {static_cast<int>(description.Width), static_cast<int>(description.Height)};
}

ComPtr<ID3D12Resource> make_buffer(ID3D12Device* device, std::size_t bytes, Memory memory) {
  const D3D12_HEAP_PROPERTIES on_device{D3D12_HEAP_TYPE_DEFAULT};
  const D3D12_HEAP_PROPERTIES on_host{D3D12_HEAP_TYPE_CUSTOM, D3D12_CPU_PAGE_PROPERTY_WRITE_BACK,
                                      D3D12_MEMORY_POOL_L0};
  const D3D12_RESOURCE_DESC description{.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                        .Width = bytes,
                                        .Height = 1,
                                        .DepthOrArraySize = 1,
                                        .MipLevels = 1,
                                        .SampleDesc = {1, 0},
                                        .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
                                        .Flags = D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS};
  ComPtr<ID3D12Resource> buffer;
  check(device->CreateCommittedResource(
            memory == Memory::host ? &on_host : &on_device,
            memory == Memory::shared ? D3D12_HEAP_FLAG_SHARED : D3D12_HEAP_FLAG_NONE, &description,
            D3D12_RESOURCE_STATE_COMMON, nullptr, IID_PPV_ARGS(&buffer)),
        "CreateCommittedResource");
  return buffer;
}

ComPtr<ID3D12Resource> make_texture(ID3D12Device* device, Size size, DXGI_FORMAT format) {
  const D3D12_HEAP_PROPERTIES on_device{D3D12_HEAP_TYPE_DEFAULT};
  const D3D12_RESOURCE_DESC description{.Dimension = D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                        .Width = static_cast<UINT>(size.width),
                                        .Height = static_cast<UINT>(size.height),
                                        .DepthOrArraySize = 1,
                                        .MipLevels = 1,
                                        .Format = format,
                                        .SampleDesc = {1, 0}};
  ComPtr<ID3D12Resource> texture;
  check(device->CreateCommittedResource(&on_device, D3D12_HEAP_FLAG_NONE, &description, readable, nullptr,
                                        IID_PPV_ARGS(&texture)),
        "CreateCommittedResource");
  return texture;
}

std::byte* map(ID3D12Resource* host_buffer) {
  void* address = nullptr;
  check(host_buffer->Map(0, nullptr, &address), "Map");
  return static_cast<std::byte*>(address);
}

ComPtr<ID3D12Fence> make_fence(ID3D12Device* device, D3D12_FENCE_FLAGS flags) {
  ComPtr<ID3D12Fence> fence;
  check(device->CreateFence(0, flags, IID_PPV_ARGS(&fence)), "CreateFence");
  return fence;
}

ComPtr<ID3D12CommandQueue> make_queue(ID3D12Device* device, D3D12_COMMAND_LIST_TYPE type) {
  const D3D12_COMMAND_QUEUE_DESC description{type};
  ComPtr<ID3D12CommandQueue> queue;
  check(device->CreateCommandQueue(&description, IID_PPV_ARGS(&queue)), "CreateCommandQueue");
  return queue;
}

ComPtr<ID3D12DescriptorHeap> make_heap(ID3D12Device* device, D3D12_DESCRIPTOR_HEAP_TYPE type,
                                       unsigned count) {
  const bool for_shaders = type == D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV;
  const D3D12_DESCRIPTOR_HEAP_DESC description{
      type, count, for_shaders ? D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE : D3D12_DESCRIPTOR_HEAP_FLAG_NONE};
  ComPtr<ID3D12DescriptorHeap> heap;
  check(device->CreateDescriptorHeap(&description, IID_PPV_ARGS(&heap)), "CreateDescriptorHeap");
  return heap;
}

SystemHandle share(ID3D12Device* device, ID3D12DeviceChild* object) {
  HANDLE handle = nullptr;
  check(device->CreateSharedHandle(object, nullptr, GENERIC_ALL, nullptr, &handle), "CreateSharedHandle");
  return SystemHandle(handle);
}

void transition(CommandList* list, ID3D12Resource* resource, State from, State to) {
  if (from == to) return;
  const D3D12_RESOURCE_BARRIER barrier{
      .Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
      .Transition = {resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, from, to}};
  list->ResourceBarrier(1, &barrier);
}

void order_writes(CommandList* list) {
  const D3D12_RESOURCE_BARRIER barrier{.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV, .UAV = {nullptr}};
  list->ResourceBarrier(1, &barrier);
}

bool wait_for(ID3D12Fence* fence, std::uint64_t value, Milliseconds limit) {
  if (fence->GetCompletedValue() >= value) return true;
  SystemHandle event(CreateEventW(nullptr, FALSE, FALSE, nullptr));
  if (!event || FAILED(fence->SetEventOnCompletion(value, event.get()))) return false;
  if (WaitForSingleObject(event.get(), limit.count()) == WAIT_OBJECT_0) return true;
  std::ignore = event.release();  // the fence may still set it
  return false;
}

bool poll_until(const std::function<bool()>& condition, Milliseconds limit) {
  // Sleep(1) can last 16 ms.
  constexpr DWORD high_resolution = 2;
  constexpr LARGE_INTEGER quarter_millisecond{.QuadPart = -2500};
  const SystemHandle timer(CreateWaitableTimerExW(nullptr, nullptr, high_resolution, TIMER_ALL_ACCESS));
  for (const auto deadline = Clock::now() + limit; !condition();) {
    if (Clock::now() >= deadline) return false;
    SetWaitableTimer(timer.get(), &quarter_millisecond, 0, nullptr, nullptr, FALSE);
    WaitForSingleObject(timer.get(), 1);
  }
  return true;
}

OwnLists::OwnLists(ID3D12Device* device) : fence_(make_fence(device)) {
  constexpr auto type = D3D12_COMMAND_LIST_TYPE_DIRECT;
  for (auto& allocator : allocators_) {
    check(device->CreateCommandAllocator(type, IID_PPV_ARGS(&allocator)), "CreateCommandAllocator");
  }
  check(device->CreateCommandList(0, type, allocators_[0].Get(), nullptr, IID_PPV_ARGS(&list_)),
        "CreateCommandList");
}

CommandList* OwnLists::begin() {
  if (std::exchange(open_, false)) list_->Close();
  if (executed_ >= count && !wait_for(fence_.Get(), executed_ - count + 1, longest_gpu_wait)) {
    fail(Fault::device, "the GPU has stopped answering");
  }
  ID3D12CommandAllocator* allocator = allocators_[executed_ % count].Get();
  check(allocator->Reset(), "ID3D12CommandAllocator::Reset");
  check(list_->Reset(allocator, nullptr), "ID3D12GraphicsCommandList::Reset");
  open_ = true;
  return list_.Get();
}

void OwnLists::execute(ID3D12CommandQueue* queue) {
  open_ = false;
  check(list_->Close(), "ID3D12GraphicsCommandList::Close");
  ID3D12CommandList* list = list_.Get();
  queue->ExecuteCommandLists(1, &list);
  queue->Signal(fence_.Get(), ++executed_);
}

ComPtr<ID3D12Resource> Screen::back_buffer() const {
  ComPtr<ID3D12Resource> buffer;
  check(chain->GetBuffer(chain->GetCurrentBackBufferIndex(), IID_PPV_ARGS(&buffer)),
        "IDXGISwapChain::GetBuffer");
  return buffer;
}

relume_encoding Screen::encoding() const {
  return encoding_of(back_buffer()->GetDesc().Format, colour_space);
}

relume_encoding encoding_of(DXGI_FORMAT back_buffer, DXGI_COLOR_SPACE_TYPE colour_space) {
  if (back_buffer == DXGI_FORMAT_R16G16B16A16_FLOAT) return RELUME_ENCODING_SCRGB;
  return colour_space == DXGI_COLOR_SPACE_RGB_FULL_G2084_NONE_P2020 ? RELUME_ENCODING_PQ
                                                                    : RELUME_ENCODING_DISPLAY;
}

}  // namespace relume::d3d12
