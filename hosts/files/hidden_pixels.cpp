#include "files/hidden_pixels.hpp"

#include <algorithm>
#include <cmath>

#include "files/cropping.hpp"

namespace relume::files {
namespace {

using Pixel = std::array<float, 4>;

bool is_hidden(float alpha) { return !(alpha >= 0x1p-24F); }  // as for the pass

// A picture at half the size of the one below: first sums of premultiplied pixels, then straight colours.
struct Level {
  explicit Level(Size below)
      : size{divide_up(below.width, 2), divide_up(below.height, 2)}, pixels(size.area()) {}

  Pixel& at(int x, int y) { return pixels[static_cast<std::size_t>(y) * size.width + x]; }

  void add(int x_below, int y_below, const float* rgb, float factor, float alpha) {
    Pixel& sum = at(x_below / 2, y_below / 2);
    for (int lane = 0; lane < 3; ++lane) sum[lane] += factor * rgb[lane];
    sum[3] += alpha;
  }

  // Bilinear: the nearest pixel has 3/4 of the weight along each axis.
  void enlarge_into(int x_below, int y_below, float* rgb) {
    const int x = x_below / 2, other_x = std::clamp(x + (x_below % 2 == 0 ? -1 : 1), 0, size.width - 1);
    const int y = y_below / 2, other_y = std::clamp(y + (y_below % 2 == 0 ? -1 : 1), 0, size.height - 1);
    for (int lane = 0; lane < 3; ++lane) {
      rgb[lane] = (9 * at(x, y)[lane] + 3 * (at(other_x, y)[lane] + at(x, other_y)[lane]) +
                   at(other_x, other_y)[lane]) /
                  16;
    }
  }

  Size size;
  std::vector<Pixel> pixels;
};

// Turns sums into colours. A pixel that has none takes them from the level above.
void spread(Level& level) {
  Level above(level.size);
  if (level.size.area() > 1) {
    for (int y = 0; y < level.size.height; ++y) {
      for (int x = 0; x < level.size.width; ++x) above.add(x, y, level.at(x, y).data(), 1, level.at(x, y)[3]);
    }
    spread(above);
  }
  for (int y = 0; y < level.size.height; ++y) {
    for (int x = 0; x < level.size.width; ++x) {
      Pixel& pixel = level.at(x, y);
      if (pixel[3] == 0) above.enlarge_into(x, y, pixel.data());
      for (int lane = 0; lane < 3 && pixel[3] > 0; ++lane) pixel[lane] /= pixel[3];
    }
  }
}

}  // namespace

void cover_hidden_pixels(Picture& picture) {
  const bool straight = picture.samples() != Samples::f32;
  const auto [width, height] = picture.size();
  std::vector<float> row(4 * static_cast<std::size_t>(width));
  Level colours(picture.size());
  for (int y = 0; y < height; ++y) {
    load_row(picture, y, row);
    for (int x = 0; x < width; ++x) {
      const float* pixel = &row[4 * static_cast<std::size_t>(x)];
      if (is_hidden(pixel[3]) || !std::isfinite(pixel[0] + pixel[1] + pixel[2] + pixel[3])) continue;
      colours.add(x, y, pixel, straight ? pixel[3] : 1, pixel[3]);
    }
  }
  spread(colours);
  for (int y = 0; y < height; ++y) {
    load_row(picture, y, row);
    for (int x = 0; x < width; ++x) {
      float* pixel = &row[4 * static_cast<std::size_t>(x)];
      if (is_hidden(pixel[3])) {
        colours.enlarge_into(x, y, pixel);
      } else if (straight) {
        pixel[3] = 1;
      }
    }
    store_row(row, picture, y);
  }
}

void take_visible_colours(const Picture& from, Picture& picture) {
  const Window source = from.window(), target = picture.window(), both = overlap(source, target);
  const std::size_t step = bytes_per_pixel(picture.samples());
  std::vector<float> row(4 * static_cast<std::size_t>(target.size.width));
  for (int y = both.top; y < both.top + both.size.height; ++y) {
    load_row(picture, y - target.top, row);
    for (int x = both.left; x < both.left + both.size.width; ++x) {
      if (is_hidden(row[4 * static_cast<std::size_t>(x - target.left) + 3])) continue;
      std::copy_n(from.row(y - source.top) + (x - source.left) * step, step / 4 * 3,
                  picture.row(y - target.top) + (x - target.left) * step);
    }
  }
}

}  // namespace relume::files
