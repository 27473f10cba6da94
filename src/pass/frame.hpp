#pragma once

#include <relume/relume.h>

#include <array>
#include <optional>

#include "frame/readings.hpp"
#include "frame/source.hpp"

// A caller's frame, checked and on the device.
namespace relume::pass {

enum Role { colour, motion, depth, mask, exposure, normals, result, residual, used_exposure };
inline constexpr std::array input_roles{colour, motion, depth, mask, exposure, normals};
inline constexpr std::array output_roles{result, residual, used_exposure};

template <class Value>
using ByRole = std::array<Value, input_roles.size() + output_roles.size()>;

// A residual of Models::kept_size(), with the readings of the frame that it was made from.
struct KeptResidual {
  frame::Map<frame::Half4> pixels;
  frame::Readings* readings = nullptr;
};

// All that the stages need.
struct Frame {
  std::uint64_t job = 0;
  relume_frame given{};  // its numbers and flags; the images and handles in it are not to be used
  relume_settings settings{};
  ByRole<frame::Image> images;

  // All optional. frame::Outputs explains the three in the middle.
  KeptResidual kept;  // filled instead of the outputs
  const std::uint32_t* input_late = nullptr;
  std::uint32_t* receipt = nullptr;
  std::uint32_t stamp = 0;
  const std::uint32_t* follows_gap = nullptr;  // set on the device if the frame before this one never ran

  [[nodiscard]] bool has(std::uint32_t flag) const { return (given.flags & flag) != 0; }
  [[nodiscard]] bool has(Role role) const { return images[role].format != frame::Format::none; }
  [[nodiscard]] bool knows_motion() const { return has(motion) || has(RELUME_FRAME_STILL); }
  [[nodiscard]] bool estimates_motion() const {
    return settings.history != 0 && has(RELUME_FRAME_ESTIMATE_MOTION) && !knows_motion();
  }
  [[nodiscard]] float head_strength() const {
    return settings.head_scale / relume_settings_init().head_scale;
  }
  [[nodiscard]] frame::Source source() const;
  [[nodiscard]] frame::Outputs outputs() const;

  [[nodiscard]] Size size() const { return images[colour].size; }
  [[nodiscard]] Size model_size() const;

  // What memory is allocated for. Without dynamic resolution, these are the two above.
  [[nodiscard]] bool is_dynamic() const { return given.largest_width != 0; }
  [[nodiscard]] Size largest_size() const;
  [[nodiscard]] Size largest_model_size() const;
  [[nodiscard]] std::size_t largest_bytes(Role role) const;  // for a copy of that image
};

enum class Continuity {
  unbroken,
  gap,    // the history is of no use, but the scene is the same
  reset,  // nothing carries over
};

// The one place that decides what carries over. Queues and hosts only say what happened, in the frame's
// flags.
Continuity continuity(const std::optional<Frame>& previous, const Frame& frame);

// From the first pixel to the last.
std::size_t span_bytes(const frame::Image& image);
frame::Image packed_image(frame::Format format, Size size, void* pixels = nullptr);
frame::Point ratio(Size numerator, Size denominator);

}  // namespace relume::pass
