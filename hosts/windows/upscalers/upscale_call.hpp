// One call to an upscaler, whatever its interface and its graphics API.
#pragma once

#include <relume/relume.h>

#include <algorithm>
#include <optional>

#include "base/size.hpp"

namespace relume::windows {

enum class GraphicsApi { other, direct3d11, direct3d12 };

// Told by the library that holds the texture's methods. No method is called: it may be any kind of object.
GraphicsApi api_of(const void* texture);

bool is_readable(const void* address, std::size_t bytes);

inline Size smaller_sides(Size first, Size second) {
  return {std::min(first.width, second.width), std::min(first.height, second.height)};
}

inline Size larger_sides(Size first, Size second) {
  return {std::max(first.width, second.width), std::max(first.height, second.height)};
}

// What the game says that a texture is ready for. Upscalers do not check it, so it may be untrue.
enum class DeclaredState {
  common,
  writable,
  compute_read,
  pixel_read,
  shader_read,
  copy_source,
  copy_destination,
  generic_read,
  indirect_argument,
  render_target,
  depth_write,
};

struct UpscaleCall {
  struct Texture {
    void* handle = nullptr;
    DeclaredState state = DeclaredState::common;
    Size size;                                  // of the part in use
    Size largest;                               // that `size` will be in this context
    GraphicsApi api = GraphicsApi::direct3d12;  // Direct3D 11 has no states
  };

  const void* context = nullptr;  // only ever compared
  void* commands = nullptr;       // what the upscaler records into
  Texture colour;
  Texture motion;
  Texture depth;
  Texture exposure;
  Texture output;
  relume_frame frame = relume_frame_init();  // without images and encoding
  std::optional<relume_encoding> encoding;   // if the game says; otherwise the colour's format tells
  bool restores_states = true;               // or else it leaves its inputs readable and its output writable
};

}  // namespace relume::windows
