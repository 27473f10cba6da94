#pragma once

#include "common/log.hpp"
#include "common/settings.hpp"
#include "windows/d3d12/direct3d.hpp"
#include "windows/upscalers/upscale_call.hpp"

namespace relume::d3d12 {

// One of the game's textures, in the state that it is said to be in and must be left in.
struct Texture {
  ID3D12Resource* resource = nullptr;
  State state = D3D12_RESOURCE_STATE_COMMON;
  Size size;                                 // of the part in use
  Size largest;                              // that `size` is expected to be
  DXGI_FORMAT format = DXGI_FORMAT_UNKNOWN;  // the resource's own

  explicit operator bool() const { return resource != nullptr; }
};

// A game may declare false states to an upscaler, so its colour is used only as the upscaler would use it.
enum class Place {
  before_upscaler,  // read through a view; the result goes to a texture of our own
  after_upscaler,   // read and written through a UAV
  back_buffer,      // copied out and back
};

// What the pass gets of one frame.
struct Scene {
  Place place = Place::back_buffer;
  Texture colour;
  Texture motion;
  Texture depth;
  Texture exposure;
  relume_frame frame = relume_frame_init();  // without images
};

// Without images. `input` is the format of the call's colour.
relume_frame frame_of(const windows::UpscaleCall& call, DXGI_FORMAT input, Place place,
                      const hosts::Settings& settings);

// Guides that cannot be read are left out, and logged.
Scene scene_of(const windows::UpscaleCall& call, Place place, const hosts::Settings& settings,
               hosts::Log& log);
Scene scene_of(const Screen& screen);

}  // namespace relume::d3d12
