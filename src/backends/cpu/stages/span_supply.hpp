#pragma once

#include "backends/cpu/stages/span_history.hpp"
#include "frame/supply.hpp"

namespace relume::frame {

// Stands in for DirectSupply along a row, and answers from spans of neighbouring pixels.
class SpanSupply {
 public:
  SourcePixel read(const Source& source, int x, int y, float exposure) {
    SourcePixel pixel = source.read_light(x, y);
    if (source.encoding == Encoding::display) {
      pixel.proxy = saturate(pixel.straight);
      return pixel;
    }
    pixel.exposed = expose(pixel.straight, exposure);
    Kept& kept = proxies_[static_cast<unsigned>(y) % kept_rows];
    if (kept.move_to(x, y)) fill_proxies(kept, source, exposure);
    pixel.proxy = kept.at(x);
    return pixel;
  }

  Rgb noise(int x, int y, std::uint32_t frame) {
    if (noise_.move_to(x, y)) draw_noise(noise_.left, y, frame, noise_.span);
    return noise_.at(x);
  }

  Recalled recall(const History& history, int x, int y, DepthKind kind, bool dilated = false) {
    if (!history.previous) return {};
    if (located_.move_to(x, y)) history_.locate(history, located_.left, y, kind, dilated);
    return history_.recall(history, x, y, kind);
  }
  Recalled recall_dilated(const History& history, int x, int y, DepthKind kind) {
    return recall(history, x, y, kind, true);
  }

 private:
  static constexpr int kept_rows = 16;  // a pixel of a shrunk picture covers several

  struct Cursor {
    int left = 0;
    int y = -1;

    // True if the span must be filled anew.
    bool move_to(int x, int row) {
      const int start = x & -span_pixels;
      if (start == left && row == y) [[likely]]
        return false;
      left = start, y = row;
      return true;
    }
  };

  struct Kept : Cursor {
    Span span;

    [[nodiscard]] Rgb at(int x) const { return {span.r[x - left], span.g[x - left], span.b[x - left]}; }
  };

  // It takes a copy: once the stage's address escapes, the row's loop reloads its fields for each pixel.
  [[gnu::noinline, gnu::flatten]] static void fill_proxies(Kept& kept, const Source source, float exposure) {
    for (int index = 0; index < span_pixels; ++index) {
      const int x = math::at_most(kept.left + index, source.image.size.width - 1);
      const Rgb light = expose(source.read_light(x, kept.y).straight, exposure);
      kept.span.r[index] = light.r, kept.span.g[index] = light.g, kept.span.b[index] = light.b;
    }
    tone_map_span(static_cast<int>(source.curve), kept.span);
  }

  Kept proxies_[kept_rows];
  Kept noise_;
  Cursor located_;
  SpanHistory history_;
};

}  // namespace relume::frame
