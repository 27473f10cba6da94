#pragma once

#include <relume/relume.h>

#include "base/size.hpp"
#include "windows/d3d12/direct3d.hpp"

namespace relume::d3d12 {

// One of the game's textures, in the state that it is in and must be left in.
struct Texture {
  ID3D12Resource* resource = nullptr;
  State state = D3D12_RESOURCE_STATE_COMMON;
  Size size;                                 // of the part in use
  DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN;  // the resource's own

  explicit operator bool() const { return resource != nullptr; }
};

// What the pass gets of one frame.
struct Scene {
  Texture colour;
  Texture motion;
  Texture depth;
  Texture exposure;
  relume_frame frame = relume_frame_init();  // without images
  relume_settings look = relume_settings_init();
  int untouched_columns = 0;  // on the left, for the split view
};

}  // namespace relume::d3d12
