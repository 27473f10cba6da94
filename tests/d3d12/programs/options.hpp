// What the test game's arguments can set.
#pragma once

#include <cstdlib>
#include <map>
#include <string>

#include "base/size.hpp"
#include "scene.hpp"

namespace relume::test {

inline constexpr const char* imported_library = "amd_fidelityfx_dx12.dll";

// A change to one of these makes the textures and the contexts anew.
inline std::map<std::string, std::string> shape_options{
    {"fsr", "api"},                 // one of fsr::interfaces, or none: the scene then goes to the back buffer
    {"library", imported_library},  // another is loaded late, and passes its calls on as AMD's loader does
    {"back_end", "2"},              // of ffx-api; 3 is Vulkan
    {"flags", "8"},                 // of the context
    {"creates", "1"},               // contexts for each view
    {"views", "a"},                 // a letter for each: a and b have different scenes, and s is a small one
    {"width", "64"},
    {"height", "48"},
    {"margin", "0"},  // guides are so much wider, with NaN there
    {"colour", "10"},
    {"motion", "34"},
    {"depth", "39"},        // DXGI formats
    {"state", "readable"},  // of the inputs; one of fsr::states
    {"output_state", "writable"},
    {"still", "0"},
    {"texel", std::to_string(motion_texel)},  // of the motion; FSR's scale makes up the rest
    {"exposure", std::to_string(scene_exposure)},
    {"optiscaler",
     "0"},  // unless 0, the late library makes a call of its own, with so many times the pre-exposure
    {"samples", "1"},  // of a Direct3D 11 chain
    {"devices", "1"}};

inline std::map<std::string, std::string> frame_options{
    {"dispatch_flags", "0"},
    {"pre_exposure", "2"},
    {"moved", std::to_string(pan)},  // as FSR is told, in pixels of the render size
    {"deferred", "no"},  // Direct3D 11 calls FSR on a deferred context, or draws as deferred_cards.hpp says
    {"hud", "0"},        // Direct3D 11 clears its depth and draws one
    {"recede", "0"},     // Direct3D 12's scene is further away in every second frame
    {"dynamic", "0"},    // the render size changes with every frame
    // "zeros" or "objects": what FSR gets for textures, while the scene goes to the back buffer
    {"foreign", "no"},
    {"textures", "1"},  // for the colour, used in turn
    {"lists", "1"},     // 2: each view is submitted by itself
    {"presents", "1"},
    {"save", "1"},
    {"submit", "1"},
    {"threaded", "0"},
    {"chain", "window"},     // or "core" or "composition"
    {"factory", "import"}};  // "saved": by a pointer from before the proxy was loaded

inline std::string& option(const std::string& name) {
  return shape_options.contains(name) ? shape_options[name] : frame_options.at(name);
}

inline int number(const char* name) { return std::stoi(option(name), nullptr, 0); }

inline float real(const char* name) { return std::strtof(option(name).c_str(), nullptr); }

inline Size full_size() { return {number("width"), number("height")}; }

}  // namespace relume::test
