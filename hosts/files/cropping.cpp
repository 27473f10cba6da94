#include "files/cropping.hpp"

#include <algorithm>
#include <cmath>

namespace relume::files {
namespace {

std::int64_t right_of(Window window) { return std::int64_t{window.left} + window.size.width; }
std::int64_t bottom_of(Window window) { return std::int64_t{window.top} + window.size.height; }

template <class Value>
void copy_overlap(const Value* from, Window source, Value* to, Window target, std::size_t per_pixel) {
  const Window both = overlap(source, target);
  const auto start = [&](Window window, int y) {
    return (static_cast<std::size_t>(y - window.top) * window.size.width + (both.left - window.left)) *
           per_pixel;
  };
  for (int y = both.top; y < bottom_of(both); ++y) {
    std::copy_n(from + start(source, y), both.size.width * per_pixel, to + start(target, y));
  }
}

}  // namespace

Window around(Window first, Window second) {
  const int left = std::min(first.left, second.left), top = std::min(first.top, second.top);
  return {left, top,
          checked_size(std::max(right_of(first), right_of(second)) - left,
                       std::max(bottom_of(first), bottom_of(second)) - top)};
}

Window overlap(Window first, Window second) {
  const int left = std::max(first.left, second.left), top = std::max(first.top, second.top);
  const std::int64_t width = std::min(right_of(first), right_of(second)) - left;
  const std::int64_t height = std::min(bottom_of(first), bottom_of(second)) - top;
  if (width <= 0 || height <= 0) return {};
  return {left, top, {static_cast<int>(width), static_cast<int>(height)}};
}

Window subject_of(const Picture& picture, bool skip_black) {
  const Window whole = picture.window();
  if (!skip_black && !picture.has_alpha) return whole;
  int left = whole.size.width, right = -1, top = -1, bottom = -1;
  std::vector<float> row(4 * static_cast<std::size_t>(whole.size.width));
  for (int y = 0; y < whole.size.height; ++y) {
    load_row(picture, y, row);
    for (int x = 0; x < whole.size.width; ++x) {
      const float* pixel = &row[4 * static_cast<std::size_t>(x)];
      if (pixel[3] == 0 || (skip_black && pixel[0] == 0 && pixel[1] == 0 && pixel[2] == 0)) continue;
      left = std::min(left, x), right = std::max(right, x), bottom = y;
      if (top < 0) top = y;
    }
  }
  if (top < 0) return whole;
  return {whole.left + left, whole.top + top, {right - left + 1, bottom - top + 1}};
}

Picture on_clear_canvas(const Picture& picture, Window window) {
  Picture result = picture.blank(checked_size(window.size.width, window.size.height), picture.samples());
  result.placement = {picture.frame().size, window.left, window.top};
  if (window == picture.frame()) result.placement.reset();
  std::ranges::fill(result.pixels(), std::byte{0});
  copy_overlap(picture.row(0), picture.window(), result.row(0), window, bytes_per_pixel(picture.samples()));
  return result;
}

Picture in_window(const Picture& picture, Window window) {
  Picture result = on_clear_canvas(picture, window);
  if (!picture.has_alpha && overlap(window, picture.window()) != window) make_opaque(result);
  return result;
}

Guide in_window(Guide guide, Size frame, Window window, float outside) {
  const Placement own = guide.placement.value_or(Placement{guide.size});
  const auto across = [&](int pixels) { return std::llround(1.0 * pixels * own.frame.width / frame.width); };
  const auto down = [&](int pixels) { return std::llround(1.0 * pixels * own.frame.height / frame.height); };
  const Window source{own.left, own.top, guide.size};
  const Window target{
      static_cast<int>(across(window.left)), static_cast<int>(down(window.top)),
      checked_size(std::max(across(window.size.width), 1LL), std::max(down(window.size.height), 1LL))};
  if (target == source) return guide;
  const std::size_t lanes = guide.values.size() / guide.size.area();
  Guide result{target.size, std::vector(target.size.area() * lanes, outside),
               Placement{own.frame, target.left, target.top}};
  copy_overlap(guide.values.data(), source, result.values.data(), target, lanes);
  return result;
}

}  // namespace relume::files
