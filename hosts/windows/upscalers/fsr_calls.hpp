// Reads the descriptions that games pass to the FSR interfaces.
#pragma once

#include <cstdint>
#include <vector>

#include "windows/upscalers/upscale_call.hpp"

namespace relume::windows {

enum class FsrInterface { ffx_api, fsr3_upscaler, fsr3_wrapper, fsr2 };

inline constexpr std::uint64_t ffx_upscale_type = 0x10001;

struct FsrContext {
  enum Flag : std::uint32_t {
    hdr = 0x1,
    display_size_motion = 0x2,
    jittered_motion = 0x4,
    inverted_depth = 0x8,
    infinite_depth = 0x10,
    auto_exposure = 0x20,
    dynamic_resolution = 0x40,
    non_linear = 0x100,
  };
  std::uint32_t flags = 0;
  Size largest_render;
  Size largest_output;
  bool on_direct3d12 = true;  // only ffx-api says

  [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
};

// Nothing if the description makes something other than an upscaler.
std::optional<FsrContext> read_context(FsrInterface from, const void* description);

// ffx-api dispatches other work too.
bool is_upscale(FsrInterface from, const void* description);

// `context` is null if it was made before the hooks. Fails with Fault::unsupported if the call is not one
// that relume can take.
UpscaleCall read_upscale(FsrInterface from, const void* description, const FsrContext* context);

// A copy of a description that read_upscale() has taken, with another texture for the colour.
std::vector<std::byte> with_colour(FsrInterface from, const void* description,
                                   const UpscaleCall::Texture& colour);

}  // namespace relume::windows
