// Wine's Direct3D 11 has neither fences nor shared handles. Here a shared texture gets a twin on the Direct3D
// 12 device that opens it, and the pixels cross at a signal and at a wait, as they would become visible on
// Windows.
#pragma once

#include <d3d11_4.h>

#include <optional>

#include "fakes.hpp"
#include "scene.hpp"

namespace relume::test {

using Image = ComPtr<ID3D11Texture2D>;

inline thread_local bool makes_own_image = false;

inline Image make_image(ID3D11Device* device, const D3D11_TEXTURE2D_DESC& shape) {
  Image image;
  makes_own_image = true;
  must(device->CreateTexture2D(&shape, nullptr, &image));
  makes_own_image = false;
  return image;
}

inline Image make_image(ID3D11Device* device, int format, Size size, UINT bindings, UINT samples = 1) {
  return make_image(device, {static_cast<UINT>(size.width),
                             static_cast<UINT>(size.height),
                             1,
                             1,
                             static_cast<DXGI_FORMAT>(format),
                             {samples},
                             {},
                             bindings});
}

inline void count_proxys_textures(ID3D11Device* device) {
  using Create = Hook<5, HRESULT(void*, void*, void*, ID3D11Texture2D**)>;
  Create::install(device, [](void* self, void* shape, void* content, ID3D11Texture2D** made) {
    const HRESULT result = Create::earlier(self, shape, content, made);
    if (SUCCEEDED(result) && !makes_own_image) ProxyResources::add(*made);
    return result;
  });
}

inline void expect_bound(ID3D11DeviceContext* context, const void* colour, const void* depth) {
  ComPtr<ID3D11RenderTargetView> bound_colour;
  ComPtr<ID3D11DepthStencilView> bound_depth;
  context->OMGetRenderTargets(1, &bound_colour, &bound_depth);
  if (bound_colour.Get() != colour || bound_depth.Get() != depth)
    fail(Fault::device, "the bindings were changed");
}

// Wine's contexts share one table of methods, where a runtime may give each its own. Call it before the proxy
// is loaded, so that it lies where the system would.
inline void give_deferred_contexts_own_tables() {
  using Table = std::array<void*, 160>;
  ComPtr<ID3D11Device> device;
  ComPtr<ID3D11DeviceContext> context;
  must(D3D11CreateDevice({}, D3D_DRIVER_TYPE_HARDWARE, {}, 0, {}, 0, D3D11_SDK_VERSION, &device, {},
                         &context));
  static const Table unhooked = **reinterpret_cast<Table**>(context.Get());
  using Create = Hook<27, HRESULT(void*, UINT, Table***)>;
  Create::install(device.Get(), [](void* self, UINT flags, Table*** made) {
    const HRESULT result = Create::earlier(self, flags, made);
    if (SUCCEEDED(result)) **made = new Table(unhooked);  // never freed
    return result;
  });
}

inline Pixels read_texture(ID3D11Texture2D* texture, int pixel_bytes, Size size) {
  ComPtr<ID3D11Device> device;
  ComPtr<ID3D11DeviceContext> context;
  texture->GetDevice(&device);
  device->GetImmediateContext(&context);
  D3D11_TEXTURE2D_DESC shape;
  texture->GetDesc(&shape);
  const bool resolves = std::exchange(shape.SampleDesc.Count, 1) > 1;
  shape.BindFlags = shape.MiscFlags = 0;
  Image resolved = texture;
  if (resolves) {
    shape.BindFlags = D3D11_BIND_RENDER_TARGET;
    resolved = make_image(device.Get(), shape);
    context->ResolveSubresource(resolved.Get(), 0, texture, 0, shape.Format);
  }
  shape.Usage = D3D11_USAGE_STAGING, shape.BindFlags = 0, shape.CPUAccessFlags = D3D11_CPU_ACCESS_READ;
  const Image staging = make_image(device.Get(), shape);
  context->CopyResource(staging.Get(), resolved.Get());
  D3D11_MAPPED_SUBRESOURCE rows;
  must(context->Map(staging.Get(), 0, D3D11_MAP_READ, 0, &rows));
  Pixels pixels;
  for (int y = 0; y < size.height; ++y) {
    const std::byte* row = static_cast<std::byte*>(rows.pData) + y * rows.RowPitch;
    pixels.insert(pixels.end(), row, row + size.width * pixel_bytes);
  }
  context->Unmap(staging.Get(), 0);
  return pixels;
}

class SharingWithDirect3D12 {
 public:
  static void supply(ID3D11Device* device, IUnknown* adapter) {
    device->GetImmediateContext(&game_context);
    supply_fences(device, game_context);
    supply_textures(device);
    const ComPtr<ID3D12Device> newer = Gpu::make_device(adapter);
    supply_shared_handles(newer.Get());
    using Open = Hook<32, HRESULT(ID3D12Device*, HANDLE, REFIID, void**)>;
    Open::install(newer.Get(), [](ID3D12Device* self, HANDLE, REFIID type, void** opened) {
      if (!gpu) gpu.emplace(self);
      if (type == __uuidof(ID3D12Fence)) {
        must(self->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)));
        return fence->QueryInterface(type, opened);
      }
      D3D11_TEXTURE2D_DESC shape;
      latest->GetDesc(&shape);
      const int bytes =
          shape.Format == DXGI_FORMAT_R32G32_FLOAT ? 8 : frame::bytes_of(format_of(shape.Format));
      const Size size{static_cast<int>(shape.Width), static_cast<int>(shape.Height)};
      twins.emplace_back(latest, gpu->make_texture(shape.Format, size, bytes, D3D12_RESOURCE_STATE_COMMON));
      return twins.back().second.resource->QueryInterface(type, opened);
    });
  }

 private:
  using Ask = HRESULT(void*, REFIID, void**);

  static HRESULT new_handle(void*, void*, DWORD, void*, HANDLE* handle) {
    *handle = CreateEventW(nullptr, FALSE, FALSE, nullptr);
    return S_OK;
  }

  static HRESULT signal(void*, void*, UINT64 value) {
    std::erase_if(twins, [](const auto& pair) { return !is_in_use(pair.second.resource.Get()); });
    for (const auto& [texture, twin] : twins)
      gpu->upload(twin, read_texture(texture.Get(), twin.pixel_bytes, twin.size));
    gpu->finish();
    return fence->Signal(value);
  }

  static HRESULT wait(void*, void*, UINT64 value) {
    must(fence->SetEventOnCompletion(value, nullptr));  // which waits
    for (const auto& [texture, twin] : twins) {
      Pixels pixels;
      gpu->download(twin, pixels);
      gpu->finish();
      game_context->UpdateSubresource(texture.Get(), 0, nullptr, pixels.data(),
                                      twin.size.width * twin.pixel_bytes, 0);
    }
    return S_OK;
  }

  static void supply_fences(ID3D11Device* device, ID3D11DeviceContext* context) {
    static FakeObject shared_fence, newer_device, newer_context;
    shared_fence.set(7, new_handle);
    newer_device.set(
        68, +[](void*, UINT64, int, REFIID, void** made) { return *made = &shared_fence, S_OK; });
    newer_context.set(111, +[](void*) { game_context->Flush(); });
    newer_context.set(147, signal);
    newer_context.set(148, wait);
    Hook<0, Ask, 1>::install(device, [](void* self, REFIID type, void** found) {
      return type == __uuidof(ID3D11Device5) ? (*found = &newer_device, S_OK)
                                             : Hook<0, Ask, 1>::earlier(self, type, found);
    });
    Hook<0, Ask, 2>::install(context, [](void* self, REFIID type, void** found) {
      return type == __uuidof(ID3D11DeviceContext4) ? (*found = &newer_context, S_OK)
                                                    : Hook<0, Ask, 2>::earlier(self, type, found);
    });
  }

  // Windows shares few formats for certain.
  static void supply_textures(ID3D11Device* device) {
    static FakeObject resource;
    resource.set(13, new_handle);
    using Create = Hook<5, HRESULT(void*, const D3D11_TEXTURE2D_DESC*, void*, ID3D11Texture2D**)>;
    Create::install(
        device, [](void* self, const D3D11_TEXTURE2D_DESC* given, void* content, ID3D11Texture2D** made) {
          D3D11_TEXTURE2D_DESC shape = *given;
          const bool is_shared = std::exchange(shape.MiscFlags, 0) == 0x802;
          if (is_shared &&
              (shape.Format == DXGI_FORMAT_R10G10B10A2_UNORM || shape.Format == SharedExponent::format))
            return E_INVALIDARG;
          const HRESULT result = Create::earlier(self, &shape, content, made);
          if (!is_shared || FAILED(result)) return result;
          latest = *made;
          Hook<0, Ask, 3>::install(*made, [](void* texture, REFIID type, void** found) {
            return type == __uuidof(IDXGIResource1) && texture == latest
                       ? (*found = &resource, S_OK)
                       : Hook<0, Ask, 3>::earlier(texture, type, found);
          });
          return result;
        });
  }

  // Never destroyed: the proxy holds its side until the process ends.
  static inline ID3D11DeviceContext* game_context = nullptr;
  static inline ID3D11Texture2D* latest = nullptr;
  static inline ID3D12Fence* fence = nullptr;
  static inline auto& gpu = *new std::optional<Gpu>;
  static inline auto& twins = *new std::vector<std::pair<ComPtr<ID3D11Texture2D>, Texture>>;
};

}  // namespace relume::test
