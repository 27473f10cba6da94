#include "windows/d3d12/direct3d.hpp"

#include <utility>

namespace relume::d3d12 {

void check(HRESULT result, const char* call) {
  if (FAILED(result)) fail(Fault::device, "{} failed {:#010x}", call, static_cast<std::uint32_t>(result));
}

std::filesystem::path system_folder() {
  std::array<wchar_t, MAX_PATH> folder{};
  GetSystemDirectoryW(folder.data(), folder.size());
  return folder.data();
}

void* find_system_function(const char* library, const char* name) {
  const HMODULE module = LoadLibraryW((system_folder() / library).c_str());
  return module == nullptr ? nullptr : reinterpret_cast<void*>(GetProcAddress(module, name));
}

ComPtr<ID3D12Device> device_of(ID3D12DeviceChild* child) {
  ComPtr<ID3D12Device> device;
  check(child->GetDevice(IID_PPV_ARGS(&device)), "GetDevice");
  return device;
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

}  // namespace relume::d3d12
