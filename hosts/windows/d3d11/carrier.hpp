#pragma once

#include "common/game_device.hpp"
#include "windows/d3d11/direct3d.hpp"

namespace relume::d3d11 {

// One of a frame's images, in a plain texture of ours.
struct Input {
  Size size;  // of the part in use; empty if the frame has none
  Size largest;
  DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN;
  ComPtr<Texture> texture;
  ComPtr<IUnknown> twin;  // the carrier's
};

// One view's. Motion is R32G32_FLOAT, and depth and exposure are R32_FLOAT.
struct Inputs {
  Input colour, motion, depth, exposure;
  std::weak_ptr<hosts::View> prepared_view;
  float prepared_resolution = 0;
};

// Takes those textures to the pass, and changes the colour in place.
class Carrier {
 public:
  virtual ~Carrier() = default;

  // As GameDevice's.
  virtual std::shared_ptr<hosts::View> begin_frame(const void* key) = 0;
  virtual void forget(const void* key) = 0;

  // Makes the texture and its twin for the input's largest size and format.
  virtual void allocate(Input& input, UINT bindings) = 0;
  // Returns when the inputs may be released.
  virtual void finish() {}

  // While the context is borrowed. Whether the colour may have changed.
  virtual bool run(const void* key, const std::shared_ptr<hosts::View>& view, Inputs& inputs,
                   relume_frame frame) = 0;
};

// Through a Direct3D 12 device of our own, with shared textures and a shared fence. Throws why not.
std::unique_ptr<Carrier> make_sharing_carrier(const Gpu& gpu, hosts::GameSession& session);
// Through staging textures, for which the presenting thread waits.
std::unique_ptr<Carrier> make_copying_carrier(const Gpu& gpu, hosts::GameSession& session);

inline D3D11_TEXTURE2D_DESC description_of(const Input& input, UINT bindings) {
  return {static_cast<UINT>(input.largest.width),
          static_cast<UINT>(input.largest.height),
          1,
          1,
          input.format,
          {1, 0},
          D3D11_USAGE_DEFAULT,
          bindings};
}

inline ComPtr<IDXGIAdapter> adapter_of(const Gpu& gpu) {
  ComPtr<IDXGIDevice> device;
  ComPtr<IDXGIAdapter> adapter;
  check(gpu.device.As(&device), "IDXGIDevice");
  check(device->GetAdapter(&adapter), "GetAdapter");
  return adapter;
}

}  // namespace relume::d3d11
