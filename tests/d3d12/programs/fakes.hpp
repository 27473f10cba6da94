// What Windows, drivers and other tools do, and Wine does not.
#pragma once

#include <dxgi1_4.h>

#include <array>
#include <cstdlib>

#include "gpu.hpp"

namespace relume::test {

[[noreturn]] inline void abort_on_foreign_object() {
  std::puts("game: a foreign object was used");
  std::fflush(stdout);
  ExitProcess(3);
}

// An object with only the methods that it is given. It is never freed.
class FakeObject {
 public:
  FakeObject() {
    methods_ = table_.data();
    table_.fill(reinterpret_cast<void*>(abort_on_foreign_object));
    for (const int counting : {1, 2}) set(counting, +[] { return 1; });
  }

  template <class Function>
  void set(int slot, Function* method) {
    table_.at(slot) = reinterpret_cast<void*>(method);
  }

 private:
  [[maybe_unused]] void** methods_;
  std::array<void*, 160> table_;
};

// An engine's own object, or another tool's wrapper: no method of it may be called.
inline void* forbidden_object() {
  static FakeObject object;
  for (const int counting : {1, 2}) object.set(counting, abort_on_foreign_object);
  return &object;
}

// As ReShade, whose wrapper of the device is of no use with the real queue.
inline void wrap_resources_device(ID3D12Resource* resource) {
  Hook<7, HRESULT(void*, REFIID, void**)>::install(resource, [](void*, REFIID, void** device) {
    *device = forbidden_object();
    return S_OK;
  });
}

// Wine 8 has no R9G9B9E5 textures. An integer one holds the bits, and a view reads a twin with their values.
struct SharedExponent {
  static constexpr DXGI_FORMAT format = DXGI_FORMAT_R9G9B9E5_SHAREDEXP;
  static constexpr DXGI_FORMAT disguise = DXGI_FORMAT_R32_UINT;
  static inline ID3D12Resource* twin = nullptr;

  static void supply(const Gpu& gpu, ID3D12Resource* texture) {
    using Describe = Hook<10, D3D12_RESOURCE_DESC*(void*, D3D12_RESOURCE_DESC*)>;
    Describe::install(texture, [](void* self, D3D12_RESOURCE_DESC* result) {
      if (Describe::earlier(self, result)->Format == disguise) result->Format = format;
      return result;
    });
    using Create = Hook<27, HRESULT(void*, void*, int, D3D12_RESOURCE_DESC*, int, void*, void*, void*)>;
    Create::install(gpu.device.Get(), [](void* self, void* heap, int flags, D3D12_RESOURCE_DESC* given,
                                         int state, void* clear, void* type, void* made) {
      D3D12_RESOURCE_DESC description = *given;
      if (description.Format == format) description.Format = disguise;
      return Create::earlier(self, heap, flags, &description, state, clear, type, made);
    });
    using View = Hook<18, void(void*, ID3D12Resource*, const D3D12_SHADER_RESOURCE_VIEW_DESC*, SIZE_T)>;
    View::install(gpu.device.Get(), [](void* self, ID3D12Resource* resource,
                                       const D3D12_SHADER_RESOURCE_VIEW_DESC* view, SIZE_T place) {
      const bool disguised = view->Format == format;
      View::earlier(self, disguised ? twin : resource, disguised ? nullptr : view, place);
    });
    using Place = D3D12_TEXTURE_COPY_LOCATION;
    using Copy = Hook<16, void(void*, const Place*, UINT, UINT, UINT, const Place*, const D3D12_BOX*)>;
    Copy::install(gpu.list.Get(), [](void* self, const Place* to, UINT x, UINT y, UINT z, const Place* from,
                                     const D3D12_BOX* box) {
      Place places[] = {*to, *from};
      for (Place& place : places) {
        if (DXGI_FORMAT& given = place.PlacedFootprint.Footprint.Format; given == format) given = disguise;
      }
      Copy::earlier(self, places, x, y, z, places + 1, box);
    });
  }
};

// Wine has no CreateSharedHandle. This one puts shared buffers where the CPU sees them, for hip_standin.cpp.
inline void supply_shared_handles(ID3D12Device* device) {
  using Create = Hook<27, HRESULT(void*, const D3D12_HEAP_PROPERTIES*, int, void*, int, void*, void*, void*)>;
  Create::install(device, [](void* self, const D3D12_HEAP_PROPERTIES* heap, int flags, void* description,
                             int state, void* clear, void* type, void* made) {
    const D3D12_HEAP_PROPERTIES visible{D3D12_HEAP_TYPE_CUSTOM, D3D12_CPU_PAGE_PROPERTY_WRITE_BACK,
                                        D3D12_MEMORY_POOL_L0};
    return Create::earlier(self, flags == D3D12_HEAP_FLAG_SHARED ? &visible : heap, 0, description, state,
                           clear, type, made);
  });
  using Share = Hook<31, HRESULT(void*, IUnknown*, void*, DWORD, void*, HANDLE*)>;
  Share::install(device, [](void*, IUnknown* object, void*, DWORD, void*, HANDLE* handle) {
    *handle = CreateFileMappingW(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, sizeof(void*), nullptr);
    auto** pointer = static_cast<void**>(MapViewOfFile(*handle, FILE_MAP_WRITE, 0, 0, 0));
    *pointer = object;
    ComPtr<ID3D12Resource> buffer;
    return SUCCEEDED(object->QueryInterface(IID_PPV_ARGS(&buffer))) ? buffer->Map(0, nullptr, pointer) : S_OK;
  });
}

// A GPU that no flag gets through to: a list has ended before the CPU can answer it.
inline void run_lists_at_once(ID3D12CommandQueue* queue) {
  using Execute = Hook<10, void(ID3D12CommandQueue*, UINT, void*)>;
  Execute::install(queue, [](ID3D12CommandQueue* self, UINT count, void* lists) {
    Execute::earlier(self, count, lists);
    ComPtr<ID3D12Device> device;
    ComPtr<ID3D12Fence> fence;
    must(self->GetDevice(IID_PPV_ARGS(&device)));
    must(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)));
    must(self->Signal(fence.Get(), 1));
    while (fence->GetCompletedValue() == 0) Sleep(1);
  });
}

// As on a GPU that is busy with the game's frames.
inline void start_lists_late(ID3D12CommandQueue* queue) {
  using Execute = Hook<10, void(ID3D12CommandQueue*, UINT, void*), 3>;
  Execute::install(queue, [](ID3D12CommandQueue* self, UINT count, void* lists) {
    Sleep(40);
    Execute::earlier(self, count, lists);
  });
}

// Counts its calls, as an overlay or a frame limiter would hook.
template <int instance>
struct OtherTool {
  static inline int calls = 0;
  static void hook(IDXGISwapChain* chain, ID3D12CommandQueue* queue) {
    using Execute = Hook<10, void(void*, UINT, void*), instance>;
    using Present = Hook<8, HRESULT(void*, UINT, UINT), instance>;
    if (queue != nullptr) {
      Execute::install(
          queue, [](void* self, UINT count, void* lists) { ++calls, Execute::earlier(self, count, lists); });
    }
    Present::install(chain, [](void* self, UINT interval, UINT flags) {
      return ++calls, Present::earlier(self, interval, flags);
    });
  }
};

// Chains without a window, HDR10 and a removed device. Install it before the proxy is loaded, so that it lies
// where the system would.
struct FullerDxgi {
  static inline HWND window = nullptr;
  static inline bool hides_window = false;
  static inline ID3D12Device* removed = nullptr;
  static inline ID3D12Device* removed_by_next_present = nullptr;

  static void install(IDXGIFactory2* factory) {
    ForWindow::install(factory, for_window);
    Hook<16, HRESULT(void*, void*, void*, void*, void*, void**)>::install(
        factory, [](void* self, void* queue, void*, void* description, void*, void** made) {
          return without_window(self, queue, description, made);
        });
    Hook<24, HRESULT(void*, void*, void*, void*, void**)>::install(
        factory, [](void* self, void* queue, void* description, void*, void** made) {
          return without_window(self, queue, description, made);
        });
  }

  static void allow_removal(ID3D12Device* device) {
    Hook<37, HRESULT(ID3D12Device*)>::install(
        device, [](ID3D12Device* self) { return self == removed ? DXGI_ERROR_DEVICE_HUNG : S_OK; });
  }

 private:
  using ForWindow = Hook<15, HRESULT(void*, void*, HWND, void*, void*, void*, void**)>;

  static HRESULT without_window(void* factory, void* queue, void* description, void** made) {
    hides_window = true;
    return for_window(factory, queue, window, description, nullptr, nullptr, made);
  }

  static HRESULT for_window(void* factory, void* queue, HWND target, void* description, void* full_screen,
                            void* output, void** made) {
    must(ForWindow::earlier(factory, queue, target, description, full_screen, output, made));
    using Present = Hook<8, HRESULT(void*, UINT, UINT)>;
    Present::install(*made, [](void* self, UINT interval, UINT flags) {
      if (removed_by_next_present == nullptr) return Present::earlier(self, interval, flags);
      removed = std::exchange(removed_by_next_present, nullptr);
      return DXGI_ERROR_DEVICE_REMOVED;
    });
    using GetWindow = Hook<20, HRESULT(void*, HWND*)>;
    GetWindow::install(*made, [](void* self, HWND* found) {
      return hides_window ? DXGI_ERROR_INVALID_CALL : GetWindow::earlier(self, found);
    });
    Hook<38, HRESULT(void*, int)>::install(*made, [](void*, int) { return S_OK; });
    return S_OK;
  }
};

}  // namespace relume::test
