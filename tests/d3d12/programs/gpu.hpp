// The test game's own Direct3D 12, which shares no code with the proxy's.
#pragma once

#include <d3d12.h>
#include <wrl/client.h>

#include <atomic>
#include <cstring>
#include <map>
#include <mutex>
#include <set>
#include <source_location>
#include <vector>

#include "base/error.hpp"
#include "base/size.hpp"
#include "frame/image.hpp"
#include "hook.hpp"

namespace relume::test {

using Microsoft::WRL::ComPtr;
using State = D3D12_RESOURCE_STATES;
using Pixels = std::vector<std::byte>;

inline void must(HRESULT result, std::source_location place = std::source_location::current()) {
  if (FAILED(result))
    fail(Fault::device, "{}:{}: {:#x}", place.file_name(), place.line(), static_cast<unsigned>(result));
}

// Wine does not check barriers, so this follows every one, the proxy's included.
struct Barriers {
  static inline std::mutex mutex;
  static inline std::map<ID3D12Resource*, State> states;
  // Declared readable to FSR, which never checks: their true state could be any.
  static inline std::set<ID3D12Resource*> trusted;
  static inline std::atomic<const char*> fault = nullptr;

  static void set(ID3D12Resource* resource, State state) {
    const std::scoped_lock lock(mutex);
    states[resource] = state;
  }

  static void follow(const D3D12_RESOURCE_TRANSITION_BARRIER& barrier, bool is_games) {
    const std::scoped_lock lock(mutex);
    if (!is_games && trusted.contains(barrier.pResource))
      fault = "a barrier names an input that was declared readable";
    const auto known = states.find(barrier.pResource);
    if (known != states.end() && std::exchange(known->second, barrier.StateAfter) != barrier.StateBefore) {
      fault = "a texture was not in the state that a barrier said";
    }
  }
};

// Counts the resources that the proxy makes. Each holds this as private data, and so tells of its end.
struct ProxyResources final : IUnknown {
  template <class Resource>
  static void add(Resource* resource) {
    constexpr GUID key{0x51d0a7c4, 0x2b19, 0x4e6f, {0x8a, 0x35, 0x70, 0xc2, 0x1d, 0x94, 0xe8, 0x0b}};
    static ProxyResources counter;
    ++made;
    must(resource->SetPrivateDataInterface(key, &counter));
  }

  HRESULT QueryInterface(REFIID, void**) override { return E_NOINTERFACE; }
  ULONG AddRef() override { return ++held; }
  ULONG Release() override { return --held; }

  static inline std::atomic<int> made = 0, held = 0;
};

// Whether anyone but the caller holds it.
inline bool is_in_use(IUnknown* object) { return object->AddRef(), object->Release() > 1; }

struct Texture {
  ComPtr<ID3D12Resource> resource;
  Size size;  // of the part in use
  int pixel_bytes = 0;
  State state{};
};

template <class Pixel>
Pixels paint(const Texture& texture, Pixel pixel) {
  Pixels pixels(texture.size.area() * texture.pixel_bytes);
  for (std::size_t index = 0; index < texture.size.area(); ++index) {
    const frame::Texel texel = pixel(index % texture.size.width, index / texture.size.width);
    std::memcpy(&pixels[index * texture.pixel_bytes], &texel, texture.pixel_bytes);
  }
  return pixels;
}

// Each game defines it: the Direct3D 11 one must not import Direct3D 12.
HRESULT create_direct3d12_device(IUnknown* adapter, D3D_FEATURE_LEVEL level, REFIID type, void** made);

struct Gpu {
  // The game's own calls go past both hooks.
  using BarrierHook = Hook<26, void(void*, UINT, const D3D12_RESOURCE_BARRIER*)>;
  using CreateHook = Hook<27, HRESULT(void*, const D3D12_HEAP_PROPERTIES*, int, const D3D12_RESOURCE_DESC*,
                                      State, const void*, REFIID, void**)>;

  static ComPtr<ID3D12Device> make_device(IUnknown* adapter) {
    ComPtr<ID3D12Device> device;
    must(create_direct3d12_device(adapter, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
    return device;
  }

  explicit Gpu(IUnknown* adapter) : Gpu(make_device(adapter).Get()) {}
  explicit Gpu(ID3D12Device* given) : device(given) {
    const D3D12_COMMAND_QUEUE_DESC direct{};
    must(device->CreateCommandQueue(&direct, IID_PPV_ARGS(&queue)));
    must(device->CreateCommandAllocator(direct.Type, IID_PPV_ARGS(&allocator)));
    must(device->CreateCommandList(0, direct.Type, allocator.Get(), nullptr, IID_PPV_ARGS(&list)));
    must(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)));
    outer_list = list.Get();
    outer_queue = queue.Get();

    BarrierHook::install(list.Get(), [](void* list, UINT count, const D3D12_RESOURCE_BARRIER* barriers) {
      for (const D3D12_RESOURCE_BARRIER* barrier = barriers; barrier != barriers + count; ++barrier) {
        if (barrier->Type == D3D12_RESOURCE_BARRIER_TYPE_TRANSITION)
          Barriers::follow(barrier->Transition, false);
      }
      BarrierHook::earlier(list, count, barriers);
    });
    CreateHook::install(device.Get(), [](void* self, const D3D12_HEAP_PROPERTIES* heap, int flags,
                                         const D3D12_RESOURCE_DESC* description, State state,
                                         const void* clear, REFIID type, void** made) {
      const HRESULT result = CreateHook::earlier(self, heap, flags, description, state, clear, type, made);
      if (FAILED(result)) return result;
      Barriers::set(static_cast<ID3D12Resource*>(*made), state);
      ProxyResources::add(static_cast<ID3D12Resource*>(*made));
      return result;
    });
  }

  [[nodiscard]] ComPtr<ID3D12Resource> make(D3D12_HEAP_TYPE type, const D3D12_RESOURCE_DESC& description,
                                            State state) const {
    const D3D12_HEAP_PROPERTIES heap{type};
    ComPtr<ID3D12Resource> resource;
    must(CreateHook::earlier(device.Get(), &heap, 0, &description, state, nullptr, IID_PPV_ARGS(&resource)));
    Barriers::set(resource.Get(), state);
    return resource;
  }

  [[nodiscard]] Texture make_texture(int format, Size size, int pixel_bytes, State state,
                                     D3D12_RESOURCE_FLAGS flags = {}) const {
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
    return {make(D3D12_HEAP_TYPE_DEFAULT, description, state), size, pixel_bytes, state};
  }

  void transition(ID3D12Resource* resource, State from, State to) const {
    if (from == to) return;
    const D3D12_RESOURCE_BARRIER barrier{
        .Transition = {resource, D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES, from, to}};
    Barriers::follow(barrier.Transition, true);
    BarrierHook::earlier(list.Get(), 1, &barrier);
  }

  template <class Commands>
  void in_state(const Texture& texture, State state, Commands commands) const {
    transition(texture.resource.Get(), texture.state, state);
    commands();
    transition(texture.resource.Get(), state, texture.state);
  }

  void upload(const Texture& texture, const Pixels& pixels) {
    transfer(texture, const_cast<Pixels&>(pixels), true);
  }

  // `pixels` is filled by finish().
  void download(const Texture& texture, Pixels& pixels) {
    pixels.resize(texture.size.area() * texture.pixel_bytes);
    transfer(texture, pixels, false);
  }

  void wait() {
    must(queue->Signal(fence.Get(), ++fence_value));
    must(fence->SetEventOnCompletion(fence_value, event));
    if (WaitForSingleObject(event, 60'000) != WAIT_OBJECT_0) fail(Fault::device, "the queue is stuck");
  }

  void finish(bool submits = true) {
    must(list->Close());
    if (submits) outer_queue->ExecuteCommandLists(1, &outer_list);
    wait();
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
    const D3D12_BOX in_use{0, 0, 0, static_cast<UINT>(texture.size.width), height, 1};
    in_state(texture, up ? D3D12_RESOURCE_STATE_COPY_DEST : D3D12_RESOURCE_STATE_COPY_SOURCE,
             [&] { list->CopyTextureRegion(up ? &whole : &rows, 0, 0, 0, up ? &rows : &whole, &in_use); });
    transfers.push_back({buffer, mapped, pitch, row_bytes, up ? nullptr : &pixels});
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
  ID3D12CommandList* outer_list;  // those, or another tool's wrappers of them
  ID3D12CommandQueue* outer_queue;
  ComPtr<ID3D12Fence> fence;
  UINT64 fence_value = 0;
  HANDLE event = CreateEventW(nullptr, FALSE, FALSE, nullptr);
  std::vector<Transfer> transfers;
};

}  // namespace relume::test
