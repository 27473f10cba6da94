// Reads the descriptions that games pass to the FSR interfaces.
#pragma once

#include <optional>

#include "common/settings.hpp"
#include "windows/d3d12/scene.hpp"

namespace relume::d3d12 {

enum class FsrInterface { ffx_api, fsr3_upscaler, fsr3_wrapper, fsr2 };

struct FsrContext {
  enum Flags : std::uint32_t {
    hdr = 0x1,
    display_size_motion = 0x2,
    jittered_motion = 0x4,
    inverted_depth = 0x8,
    infinite_depth = 0x10,
    auto_exposure = 0x20,
    non_linear = 0x100,
  };
  std::uint32_t flags = 0;
  Size output_size;
};

// Nothing if the description makes something other than an upscaler.
std::optional<FsrContext> read_context(FsrInterface from, const void* description);

struct Upscale {
  CommandList* list = nullptr;
  Scene scene;  // before the upscaler
  Texture output;
  bool restores_states = true;  // FSR 2 on its own leaves its inputs readable and its output writable

  [[nodiscard]] Texture input_afterwards(Texture input) const;
};

// The type of an ffx-api dispatch, and whether that is an upscale.
std::uint64_t dispatch_type(const void* description);
bool is_upscale(FsrInterface from, const void* description);

// `context` is null if it was made before the hooks. Fails with Fault::unsupported if no known layout fits.
Upscale read_upscale(FsrInterface from, const void* description, const FsrContext* context);

// The scene that the settings ask for.
Scene place(const Upscale& upscale, const hosts::Settings& settings);

}  // namespace relume::d3d12
