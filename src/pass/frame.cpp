#include "pass/frame.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "pass/settings.hpp"

namespace relume::pass {
namespace {

using frame::Format;

Size scaled(Size size, float share) {
  const auto scale = [&](int side) { return std::max(static_cast<int>(std::lround(side * share)), 1); };
  return {scale(size.width), scale(size.height)};
}

// What two frames must have in common to share a history, besides settings.
auto conventions(const Frame& frame) {
  constexpr std::uint32_t flags =
      RELUME_FRAME_PREMULTIPLIED | RELUME_FRAME_JITTERED_COLOUR | RELUME_FRAME_JITTERED_MOTION;
  return std::tuple(frame.is_dynamic(), frame.largest_size(), frame.largest_model_size(),
                    frame.given.encoding, frame.given.depth_kind, frame.given.flags & flags);
}

}  // namespace

frame::Source Frame::source() const {
  using frame::Encoding;
  const Encoding encoding = given.encoding == RELUME_ENCODING_DISPLAY ? Encoding::display
                            : given.encoding == RELUME_ENCODING_PQ    ? Encoding::pq
                                                                      : Encoding::linear;
  return {images[colour], encoding, static_cast<frame::Curve>(settings.curve),
          has(RELUME_FRAME_PREMULTIPLIED), settings.colour_strength};
}

frame::Outputs Frame::outputs() const {
  return {images[result], images[residual], images[used_exposure], input_late, receipt, stamp};
}

Size Frame::model_size() const { return scaled(size(), settings.model_resolution); }

Size Frame::largest_size() const {
  return is_dynamic() ? Size{static_cast<int>(given.largest_width), static_cast<int>(given.largest_height)}
                      : size();
}

Size Frame::largest_model_size() const { return scaled(largest_size(), settings.model_resolution); }

std::size_t Frame::largest_bytes(Role role) const {
  constexpr std::size_t row_alignment = 256;  // what graphics APIs pad to
  const frame::Image& image = images[role];
  if (!is_dynamic() || role == exposure || role == used_exposure) return span_bytes(image);
  const std::size_t row_bytes =
      round_up<std::size_t>(largest_size().width * image.pixel_bytes, row_alignment);
  return std::max<std::size_t>(row_bytes, image.row_bytes) *
         std::max(largest_size().height, image.size.height);
}

Continuity continuity(const std::optional<Frame>& previous, const Frame& frame) {
  if (!previous || frame.has(RELUME_FRAME_RESET) || conventions(frame) != conventions(*previous) ||
      change_resets_history(previous->settings, frame.settings)) {
    return Continuity::reset;
  }
  return frame.has(RELUME_FRAME_GAP) ? Continuity::gap : Continuity::unbroken;
}

std::size_t span_bytes(const frame::Image& image) {
  return std::size_t{image.row_bytes} * (image.size.height - 1) + image.size.width * image.pixel_bytes;
}

frame::Image packed_image(Format format, Size size, void* pixels) {
  const int pixel_bytes = frame::bytes_of(format);
  return {static_cast<std::byte*>(pixels), format, pixel_bytes,
          static_cast<std::uint32_t>(size.width * pixel_bytes), size};
}

frame::Point ratio(Size numerator, Size denominator) {
  return {static_cast<float>(numerator.width) / static_cast<float>(denominator.width),
          static_cast<float>(numerator.height) / static_cast<float>(denominator.height)};
}

}  // namespace relume::pass
