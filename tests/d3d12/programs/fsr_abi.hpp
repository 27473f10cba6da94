// FSR's descriptions as structs, the way a game's headers have them. The proxy reads them by offset.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "base/size.hpp"

namespace relume::test::fsr {

struct Extent {
  std::uint32_t type, format;
  Size size;
  std::uint32_t depth, mip_count, flags;
};

struct ApiResource {
  void* resource;
  Extent extent;
  std::uint32_t usage, state;
};

struct SdkResource {
  void* resource;
  Extent extent;
  std::uint32_t usage, state;
  wchar_t name[64];
};

struct Fsr22Resource {
  void* resource;
  wchar_t name[64];
  Extent extent;
  std::uint32_t state;
  bool is_depth;
  std::uint64_t descriptor;
};

struct Fsr20Resource {
  void* resource;
  Extent extent;
  std::uint32_t state;
  bool is_depth;
  std::uint64_t descriptor;
};

static_assert(sizeof(ApiResource) == 48 && sizeof(SdkResource) == 176 && sizeof(Fsr22Resource) == 184 &&
              sizeof(Fsr20Resource) == 56);

struct ApiCreate {
  std::uint64_t type;
  const void* next;
  std::uint32_t flags;
  Size render_size, output_size;
};

struct Create {
  std::uint32_t flags;
  Size render_size, output_size;
};

// One upscale, in no layout yet.
struct Call {
  struct Texture {
    void* resource;
    Size size;
  };
  void* list;
  Texture colour, depth, motion, exposure, output;
  struct {
    float jitter[2], motion_scale[2];
    Size render_size;
  } start;
  Size output_size;
  struct {
    bool sharpens = true;
    float sharpness = 0.5F, frame_milliseconds = 16.6F, pre_exposure = 2;
    bool reset = false;
    float camera_near = 0.1F, camera_far = 100, field_of_view = 1, metres = 1;
    std::uint32_t flags = 0;
  } end;
};

struct Interface {
  const char* create;
  const char* dispatch;
  std::vector<std::byte> (*lay_out)(const Call&);
};

template <class Resource, int count, bool has_output_size, std::uint32_t input_state,
          std::uint32_t output_state>
std::vector<std::byte> lay_out(const Call& call) {
  std::vector<std::byte> bytes;
  const auto put = [&](const auto& value) {
    const auto* first = reinterpret_cast<const std::byte*>(&value);
    bytes.insert(bytes.end(), first, first + sizeof value);  // NOLINT(bugprone-sizeof-expression)
  };
  const auto put_texture = [&](Call::Texture texture, std::uint32_t state) {
    put(Resource{.resource = texture.resource, .extent = {2, 1, texture.size, 1, 1}, .state = state});
  };
  if (std::is_same_v<Resource, ApiResource>) put(ApiCreate{0x10001}.type), put(nullptr);
  put(call.list);
  for (const Call::Texture texture : {call.colour, call.depth, call.motion, call.exposure, {}, {}})
    put_texture(texture, input_state);
  for (int internal = 7; internal < count; ++internal) put_texture(call.depth, output_state);
  put_texture(call.output, output_state);
  put(call.start);
  if (has_output_size) put(call.output_size);
  put(call.end);
  bytes.resize(2048);
  return bytes;
}

// Inputs are declared readable by compute shaders, and the output writable, in each one's own bits.
inline const std::map<std::string, Interface> interfaces{
    {"api", {"ffxCreateContext", "ffxDispatch", lay_out<ApiResource, 7, true, 4, 2>}},
    {"3.0",
     {"ffxFsr3UpscalerContextCreate", "ffxFsr3UpscalerContextDispatch",
      lay_out<SdkResource, 10, false, 4, 2>}},
    {"3.1.0",
     {"ffxFsr3UpscalerContextCreate", "ffxFsr3UpscalerContextDispatch", lay_out<SdkResource, 7, true, 4, 2>}},
    {"3.1.4",
     {"ffxFsr3UpscalerContextCreate", "ffxFsr3UpscalerContextDispatch",
      lay_out<SdkResource, 10, true, 4, 2>}},
    {"wrapper3.0",
     {"ffxFsr3ContextCreate", "ffxFsr3ContextDispatchUpscale", lay_out<SdkResource, 7, false, 4, 2>}},
    {"wrapper3.1",
     {"ffxFsr3ContextCreate", "ffxFsr3ContextDispatchUpscale", lay_out<SdkResource, 7, true, 4, 2>}},
    {"2sdk1.0", {"ffxFsr2ContextCreate", "ffxFsr2ContextDispatch", lay_out<SdkResource, 7, false, 2, 1>}},
    {"2sdk1.1", {"ffxFsr2ContextCreate", "ffxFsr2ContextDispatch", lay_out<SdkResource, 7, false, 4, 2>}},
    {"2.2", {"ffxFsr2ContextCreate", "ffxFsr2ContextDispatch", lay_out<Fsr22Resource, 7, false, 2, 1>}},
    {"2.0", {"ffxFsr2ContextCreate", "ffxFsr2ContextDispatch", lay_out<Fsr20Resource, 7, false, 2, 1>}},
    {"altered", {"ffxFsr2ContextCreate", "ffxFsr2ContextDispatch", lay_out<Fsr22Resource, 8, false, 2, 1>}},
};

}  // namespace relume::test::fsr
