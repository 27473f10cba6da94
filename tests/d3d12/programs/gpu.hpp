// The test game's own Direct3D 12, which shares no code with the proxy's.
#pragma once

#include <d3d12.h>
#include <wrl/client.h>

#include <cstring>
#include <map>
#include <source_location>
#include <vector>

#include "base/error.hpp"
#include "base/size.hpp"

namespace relume::test {

using Microsoft::WRL::ComPtr;
using State = D3D12_RESOURCE_STATES;
using Pixels = std::vector<std::byte>;

inline void must(HRESULT result, std::source_location place = std::source_location::current()) {
  if (FAILED(result))
    fail(Fault::device, "{}:{}: {:#x}", place.file_name(), place.line(), static_cast<unsigned>(result));
}

// Puts a function into a vtable, as another tool would. Each instantiation hooks once.
template <int slot, class Function, int instance = 0>
struct Hook {
  static inline Function* earlier = nullptr;

  static void install(void* object, Function* replacement) {
    if (earlier != nullptr) return;
    auto** place = *static_cast<Function***>(object) + slot;
    DWORD protection = 0;
    VirtualProtect(reinterpret_cast<void*>(place), sizeof(void*), PAGE_EXECUTE_READWRITE, &protection);
    earlier = std::exchange(*place, replacement);
  }
};

// Wine does not check barriers, so this follows every one, the proxy's included.
inline std::map<ID3D12Resource*, State> texture_states;
inline int wrong_barriers = 0;

struct Texture {
  ComPtr<ID3D12Resource> resource;
  Size size;
  int pixel_bytes = 0;
  State state{};
};

struct Gpu {
  Gpu() {
    must(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
    const D3D12_COMMAND_QUEUE_DESC direct{};
    must(device->CreateCommandQueue(&direct, IID_PPV_ARGS(&queue)));
    must(device->CreateCommandAllocator(direct.Type, IID_PPV_ARGS(&allocator)));
    must(device->CreateCommandList(0, direct.Type, allocator.Get(), nullptr, IID_PPV_ARGS(&list)));
    must(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)));

    using Barriers = Hook<26, void(void*, UINT, const D3D12_RESOURCE_BARRIER*)>;
    Barriers::install(list.Get(), [](void* list, UINT count, const D3D12_RESOURCE_BARRIER* barriers) {
      for (const D3D12_RESOURCE_BARRIER* barrier = barriers; barrier != barriers + count; ++barrier) {
        const auto known = texture_states.find(barrier->Transition.pResource);
        if (barrier->Type != D3D12_RESOURCE_BARRIER_TYPE_TRANSITION || known == texture_states.end())
          continue;
        if (std::exchange(known->second, barrier->Transition.StateAfter) != barrier->Transition.StateBefore)
          ++wrong_barriers;
      }
      Barriers::earlier(list, count, barriers);
    });
  }

  [[nodiscard]] ComPtr<ID3D12Resource> make(D3D12_HEAP_TYPE type, const D3D12_RESOURCE_DESC& description,
                                            State state) const {
    const D3D12_HEAP_PROPERTIES heap{type};
    ComPtr<ID3D12Resource> resource;
    must(device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &description, state, nullptr,
                                         IID_PPV_ARGS(&resource)));
    return resource;
  }

  [[nodiscard]] Texture make_texture(int format, Size size, int pixel_bytes, State state,
                                     D3D12_RESOURCE_FLAGS flags = {}) const {
    if (format == DXGI_FORMAT_R9G9B9E5_SHAREDEXP) format = disguised_format;
    const D3D12_RESOURCE_DESC description{D3D12_RESOURCE_DIMENSION_TEXTURE2D,
                                          0,
                                          static_cast<UINT>(size.width),
                                          static_cast<UINT>(size.height),
                                          1,
                                          1,
                                          static_cast<DXGI_FORMAT>(format),
                                          {1, 0},
                                          D3D12_TEXTURE_LAYOUT_UNKNOWN,
                                          flags};
    Texture texture{make(D3D12_HEAP_TYPE_DEFAULT, description, state), size, pixel_bytes, state};
    texture_states[texture.resource.Get()] = state;
    if (format == disguised_format) supply_shared_exponent_format(texture.resource.Get());
    return texture;
  }

  template <class Commands>
  void in_state(const Texture& texture, State state, Commands commands) const {
    D3D12_RESOURCE_BARRIER barrier{.Transition = {texture.resource.Get(),
                                                  D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, texture.state,
                                                  state}};
    list->ResourceBarrier(1, &barrier);
    commands();
    std::swap(barrier.Transition.StateBefore, barrier.Transition.StateAfter);
    list->ResourceBarrier(1, &barrier);
  }

  void upload(const Texture& texture, const Pixels& pixels) {
    transfer(texture, const_cast<Pixels&>(pixels), true);
  }

  // `pixels` is filled by finish().
  void download(const Texture& texture, Pixels& pixels) {
    pixels.resize(texture.size.area() * texture.pixel_bytes);
    transfer(texture, pixels, false);
  }

  void finish(bool submits = true) {
    must(list->Close());
    ID3D12CommandList* lists[] = {list.Get()};
    if (submits) queue->ExecuteCommandLists(1, lists);
    must(queue->Signal(fence.Get(), ++fence_value));
    must(fence->SetEventOnCompletion(fence_value, event));
    if (WaitForSingleObject(event, 60'000) != WAIT_OBJECT_0) fail(Fault::device, "the queue is stuck");
    for (const Transfer& transfer : std::exchange(transfers, {})) {
      for (std::size_t row = 0; transfer.into != nullptr && row < transfer.into->size() / transfer.row_bytes;
           ++row) {
        std::memcpy(transfer.into->data() + row * transfer.row_bytes, transfer.mapped + row * transfer.pitch,
                    transfer.row_bytes);
      }
    }
    must(allocator->Reset());
    must(list->Reset(allocator.Get(), nullptr));
  }

  void transfer(const Texture& texture, Pixels& pixels, bool up) {
    const UINT row_bytes = texture.size.width * texture.pixel_bytes;
    const UINT pitch = round_up(row_bytes, 256U);
    const UINT height = texture.size.height;
    const D3D12_RESOURCE_DESC description{
        D3D12_RESOURCE_DIMENSION_BUFFER, 0, UINT64{pitch} * height, 1, 1, 1, DXGI_FORMAT_UNKNOWN, {1, 0},
        D3D12_TEXTURE_LAYOUT_ROW_MAJOR};
    const auto buffer = up ? make(D3D12_HEAP_TYPE_UPLOAD, description, D3D12_RESOURCE_STATE_GENERIC_READ)
                           : make(D3D12_HEAP_TYPE_READBACK, description, D3D12_RESOURCE_STATE_COPY_DEST);
    std::byte* mapped = nullptr;
    must(buffer->Map(0, nullptr, reinterpret_cast<void**>(&mapped)));
    for (std::size_t row = 0; up && row < height; ++row)
      std::memcpy(mapped + row * pitch, &pixels[row * row_bytes], row_bytes);
    const D3D12_TEXTURE_COPY_LOCATION whole{texture.resource.Get()};
    const D3D12_TEXTURE_COPY_LOCATION rows{
        buffer.Get(),
        D3D12_TEXTURE_COPY_TYPE_PLACED_FOOTPRINT,
        {{0, {texture.resource->GetDesc().Format, static_cast<UINT>(texture.size.width), height, 1, pitch}}}};
    in_state(texture, up ? D3D12_RESOURCE_STATE_COPY_DEST : D3D12_RESOURCE_STATE_COPY_SOURCE,
             [&] { list->CopyTextureRegion(up ? &whole : &rows, 0, 0, 0, up ? &rows : &whole, nullptr); });
    transfers.push_back({buffer, mapped, pitch, row_bytes, up ? nullptr : &pixels});
  }

  // Wine 8 has no R9G9B9E5 textures. Their bits are only ever copied, so integer ones can pass for them.
  static constexpr DXGI_FORMAT disguised_format = DXGI_FORMAT_R32_UINT;
  void supply_shared_exponent_format(ID3D12Resource* texture) const {
    using Describe = Hook<10, D3D12_RESOURCE_DESC*(void*, D3D12_RESOURCE_DESC*)>;
    Describe::install(texture, [](void* self, D3D12_RESOURCE_DESC* result) {
      if (Describe::earlier(self, result)->Format == disguised_format)
        result->Format = DXGI_FORMAT_R9G9B9E5_SHAREDEXP;
      return result;
    });
    using Place = D3D12_TEXTURE_COPY_LOCATION;
    using Copy = Hook<16, void(void*, const Place*, UINT, UINT, UINT, const Place*, const D3D12_BOX*)>;
    Copy::install(list.Get(), [](void* self, const Place* to, UINT x, UINT y, UINT z, const Place* from,
                                 const D3D12_BOX* box) {
      Place places[] = {*to, *from};
      for (Place& place : places) {
        DXGI_FORMAT& format = place.PlacedFootprint.Footprint.Format;
        if (format == DXGI_FORMAT_R9G9B9E5_SHAREDEXP) format = disguised_format;
      }
      Copy::earlier(self, places, x, y, z, places + 1, box);
    });
  }

  // Wine has no CreateSharedHandle. This one puts shared buffers where the CPU sees them, for
  // hip_standin.cpp.
  void supply_shared_handles() const {
    using Create = Hook<27, HRESULT(void*, const D3D12_HEAP_PROPERTIES*, int, const void*, int, const void*,
                                    const void*, void**)>;
    Create::install(device.Get(),
                    [](void* self, const D3D12_HEAP_PROPERTIES* heap, int flags, const void* description,
                       int state, const void* clear, const void* type, void** made) {
                      const D3D12_HEAP_PROPERTIES visible{
                          D3D12_HEAP_TYPE_CUSTOM, D3D12_CPU_PAGE_PROPERTY_WRITE_BACK, D3D12_MEMORY_POOL_L0};
                      return Create::earlier(self, flags == D3D12_HEAP_FLAG_SHARED ? &visible : heap, 0,
                                             description, state, clear, type, made);
                    });
    using Share = Hook<31, HRESULT(void*, IUnknown*, void*, DWORD, void*, HANDLE*)>;
    Share::install(device.Get(), [](void*, IUnknown* object, void*, DWORD, void*, HANDLE* handle) {
      *handle = CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, sizeof(void*), nullptr);
      auto** pointer = static_cast<void**>(MapViewOfFile(*handle, FILE_MAP_WRITE, 0, 0, 0));
      *pointer = object;
      ComPtr<ID3D12Resource> buffer;
      return SUCCEEDED(object->QueryInterface(IID_PPV_ARGS(&buffer))) ? buffer->Map(0, nullptr, pointer)
                                                                      : S_OK;
    });
  }

  struct Transfer {
    ComPtr<ID3D12Resource> buffer;
    const std::byte* mapped;
    std::size_t pitch, row_bytes;
    Pixels* into;
  };

  ComPtr<ID3D12Device> device;
  ComPtr<ID3D12CommandQueue> queue;
  ComPtr<ID3D12CommandAllocator> allocator;
  ComPtr<ID3D12GraphicsCommandList> list;
  ComPtr<ID3D12Fence> fence;
  UINT64 fence_value = 0;
  HANDLE event = CreateEventW(nullptr, FALSE, FALSE, nullptr);
  std::vector<Transfer> transfers;
};

}  // namespace relume::test
