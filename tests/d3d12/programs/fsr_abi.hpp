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
    std::uint32_t state;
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

// A state as Direct3D 12 and each generation of FSR number it.
enum Generation { stand_alone_fsr2, first_sdk, later_sdk };
struct NamedState {
  std::uint32_t direct3d;
  std::uint32_t values[3];
};
inline const std::map<std::string, NamedState> states{{"writable", {0x8, {0x1, 0x1, 0x2}}},
                                                      {"readable", {0x40, {0x2, 0x2, 0x4}}},
                                                      {"copy", {0x800, {0x4, 0x8, 0x10}}},
                                                      {"generic", {0xAC3, {0x6, 0xA, 0x14}}},
                                                      {"unnamed", {0x40, {0x3, 0x3, 0x6}}}};

struct Exports {
  const char* create;
  const char* dispatch;
  const char* destroy;
};

struct Interface {
  Exports exports;
  Generation generation;
  std::vector<std::byte> (*lay_out)(const Call&);
  Call::Texture (*colour_in)(const void* description);
};

template <class Resource, int count, bool has_output_size>
std::vector<std::byte> lay_out(const Call& call) {
  std::vector<std::byte> bytes;
  const auto put = [&](const auto& value) {
    const auto* first = reinterpret_cast<const std::byte*>(&value);
    bytes.insert(bytes.end(), first, first + sizeof value);  // NOLINT(bugprone-sizeof-expression)
  };
  const auto put_texture = [&](Call::Texture texture) {
    put(Resource{.resource = texture.resource, .extent = {2, 1, texture.size, 1, 1}, .state = texture.state});
  };
  if (std::is_same_v<Resource, ApiResource>) put(ApiCreate{0x10001}.type), put(nullptr);
  put(call.list);
  for (const Call::Texture texture : {call.colour, call.depth, call.motion, call.exposure, {}, {}}) {
    put_texture(texture);
  }
  for (int internal = 7; internal < count; ++internal) put_texture(call.depth);
  put_texture(call.output);
  put(call.start);
  if (has_output_size) put(call.output_size);
  put(call.end);
  bytes.resize(bytes.size() + 208);  // the rest of FSR 2.2's
  return bytes;
}

template <class Resource>
Call::Texture colour_in(const void* description) {
  Resource colour{};
  const int offset = std::is_same_v<Resource, ApiResource> ? 24 : 8;
  std::memcpy(&colour, static_cast<const std::byte*>(description) + offset, sizeof colour);
  return {colour.resource, colour.extent.size, colour.state};
}

template <class Resource, int count, bool has_output_size>
Interface make_interface(Exports exports, Generation generation = later_sdk) {
  return {exports, generation, lay_out<Resource, count, has_output_size>, colour_in<Resource>};
}

inline constexpr Exports api{"ffxCreateContext", "ffxDispatch", "ffxDestroyContext"};
inline constexpr Exports upscaler{"ffxFsr3UpscalerContextCreate", "ffxFsr3UpscalerContextDispatch",
                                  "ffxFsr3UpscalerContextDestroy"};
inline constexpr Exports wrapper{"ffxFsr3ContextCreate", "ffxFsr3ContextDispatchUpscale",
                                 "ffxFsr3ContextDestroy"};
inline constexpr Exports fsr2{"ffxFsr2ContextCreate", "ffxFsr2ContextDispatch", "ffxFsr2ContextDestroy"};

inline const std::map<std::string, Interface> interfaces{
    {"api", make_interface<ApiResource, 7, true>(api)},
    {"3.0", make_interface<SdkResource, 10, false>(upscaler)},
    {"3.1.0", make_interface<SdkResource, 7, true>(upscaler)},
    {"3.1.4", make_interface<SdkResource, 10, true>(upscaler)},
    {"wrapper3.0", make_interface<SdkResource, 7, false>(wrapper)},
    {"wrapper3.1", make_interface<SdkResource, 7, true>(wrapper)},
    {"2sdk1.0", make_interface<SdkResource, 7, false>(fsr2, first_sdk)},
    {"2sdk1.1", make_interface<SdkResource, 7, false>(fsr2)},
    {"2.2", make_interface<Fsr22Resource, 7, false>(fsr2, stand_alone_fsr2)},
    {"2.0", make_interface<Fsr20Resource, 7, false>(fsr2, stand_alone_fsr2)},
    {"altered", make_interface<Fsr22Resource, 8, false>(fsr2, stand_alone_fsr2)},
};

}  // namespace relume::test::fsr
