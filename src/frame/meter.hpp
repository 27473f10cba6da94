#pragma once

#include "frame/noise.hpp"
#include "frame/readings.hpp"
#include "frame/source.hpp"

// The exposure of a frame: the caller's, or one that puts the middle of what is lit at a proxy value of 0.5.
// Black, transparent pixels and lamps have no say in it, because the proxy cannot hold them anyway.
namespace relume::frame {

inline constexpr float least_exposure = 0x1p-16F;
inline constexpr float most_exposure = 0x1p14F;

RELUME_PORTABLE bool is_exposure(float value) { return value >= least_exposure && value <= most_exposure; }

RELUME_PORTABLE bool is_usable_exposure(float exposure, float pre_exposure) {
  return is_exposure(exposure) && is_exposure(pre_exposure) && is_exposure(exposure / pre_exposure);
}

// Opens a frame: chooses between the caller's exposure and the meter's. Extent: 1 x 1.
struct BeginStage {
  static constexpr const char* kernel = "frame_begin";
  Readings* readings;
  Image exposure_image;
  float exposure;
  float pre_exposure;
  DepthKind depth_kind;
  bool restart_meter;

  RELUME_PORTABLE void operator()(int /*x*/, int /*y*/) const {
    Readings now = *readings;
    if (restart_meter) now = {.exposure = 1, .little_is_lit = 1};
    const float given = exposure_image ? first_value(exposure_image) : exposure;
    now.metered = is_usable_exposure(given, pre_exposure) ? 0 : 1;
    if (now.metered == 0) now.exposure = given / pre_exposure, now.settled = 1;
    now.encoded_mean = 0;
    now.depth_kind = depth_kind;
    now.not_finite = now.cut = 0;
    *readings = now;
  }

  RELUME_PORTABLE static float first_value(const Image& image) {
    if (image.format >= Format::r16) return image.scalar(0, 0);
    return image.format >= Format::rg16f ? image.vector(0, 0).x : image.colour(0, 0).rgb.r;
  }
};

// How much of the frame has each brightness, in levels one stop apart. A pixel is shared between its two
// nearest levels. Counts are integers, so the order of the additions does not matter.
struct Histogram {
  static constexpr Size cells{256, 128};  // a thread each; a row of them shares its counts
  static constexpr int darkest_stop = -16;
  static constexpr int levels = 33;
  static constexpr int unlit = levels;  // the count after the last level
  static constexpr int counts = levels + 1;
  static constexpr float whole_pixel = 256;
  static constexpr std::size_t bytes = std::size_t{cells.height + 1} * counts * sizeof(std::uint32_t);

  std::uint32_t* words;  // zero at the start

  [[nodiscard]] RELUME_PORTABLE std::uint32_t& in_row(int row, int level) const {
    return words[(row + 1) * counts + level];
  }
  [[nodiscard]] RELUME_PORTABLE float& total(int level) const {
    return reinterpret_cast<float*>(words)[level];
  }

  RELUME_PORTABLE void add(int row, int level, float pixels) const {
    const auto count = static_cast<std::uint32_t>(math::floor(whole_pixel * pixels + 0.5F));
#if defined(__NVCC__) && defined(__CUDA_ARCH__)
    atomicAdd(&in_row(row, level), count);
#else
    __atomic_fetch_add(&in_row(row, level), count, __ATOMIC_RELAXED);
#endif
  }
};

// Reads one pixel of each cell. It reads them all after a reset and while little is lit, so that a small
// subject is metered the same wherever it lies. Extent: Histogram::cells.
struct MeterStage {
  static constexpr const char* kernel = "frame_meter";
  Source source;
  Histogram histogram;
  const Readings* readings;

  RELUME_PORTABLE void operator()(int column, int row) const {
    if (readings->metered == 0) return;
    const auto [width, height] = source.image.size;
    const int left = column * width / Histogram::cells.width;
    const int right = (column + 1) * width / Histogram::cells.width;
    const int top = row * height / Histogram::cells.height;
    const int bottom = (row + 1) * height / Histogram::cells.height;
    if (left == right || top == bottom) return;

    if (readings->little_is_lit == 0) {
      // A fixed scatter within the cell: a regular grid would beat against stripes and checks.
      const std::uint32_t scatter = noise_seed(column, row, 0);
      const int x = left + static_cast<int>((scatter & 0xFFFF) * (right - left) >> 16);
      const int y = top + static_cast<int>((scatter >> 16) * (bottom - top) >> 16);
      if (!count_if_lit(x, y, row)) histogram.add(row, Histogram::unlit, 1);
      return;
    }
    float unlit = 0;
    for (int y = top; y < bottom; ++y) {
      for (int x = left; x < right; ++x) unlit += count_if_lit(x, y, row) ? 0 : 1;
    }
    histogram.add(row, Histogram::unlit, unlit);
  }

  [[nodiscard]] RELUME_PORTABLE bool count_if_lit(int x, int y, int row) const {
    const SourcePixel pixel = source.read_light(x, y);
    const Rgb light = each<light_or_zero>(pixel.straight);
    const float level = math::log2((light.r + light.g + light.b) * (1.0F / 3)) - Histogram::darkest_stop;
    if (!pixel.changeable || !(level >= 0)) return false;
    const int below = math::at_most(static_cast<int>(level), Histogram::levels - 2);
    const float area = math::saturate(pixel.coverage);
    histogram.add(row, below, area * math::saturate(below + 1 - level));
    histogram.add(row, below + 1, area * (level - below));
    return true;
  }
};

// Extent: Histogram::counts x 1.
struct SumLevelsStage {
  static constexpr const char* kernel = "frame_sum_levels";
  Histogram histogram;

  RELUME_PORTABLE void operator()(int level, int /*y*/) const {
    float sum = 0;
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#pragma unroll 16  // loads in flight together
#endif
    for (int row = 0; row < Histogram::cells.height; ++row) {
      sum += static_cast<float>(histogram.in_row(row, level));
    }
    histogram.total(level) = sum;
  }
};

// Works on the key: the level, with its fraction, that the exposure brings to middle grey. Extent: 1 x 1.
struct ChooseExposureStage {
  static constexpr const char* kernel = "frame_choose_exposure";
  static constexpr int held_stops = 6;            // how far from middle grey the proxy holds light
  static constexpr float least_held = 1.0F / 32;  // of what is lit; anything less is a lamp or a shadow
  static constexpr float step = 0.4F;             // of the way, in each frame

  Histogram histogram;
  Curve curve;
  Readings* readings;

  RELUME_PORTABLE void operator()(int /*x*/, int /*y*/) const {
    if (readings->metered == 0) return;
    float lit = 0;
    for (int level = 0; level < Histogram::levels; ++level) lit += histogram.total(level);
    readings->little_is_lit = 15 * lit < histogram.total(Histogram::unlit) ? 1 : 0;
    if (lit == 0) return;

    // Starting from the last key, a frame of two far-apart parts stays with the one that it showed. After a
    // reset that is the part nearer to an exposure of 1.
    const float last = math::log2(middle_grey(curve) / readings->exposure) - Histogram::darkest_stop;
    float key = centre_of_held(last);
    if (held(key, [](int) { return 1.0F; }).share < least_held * lit) key = centre_of_held(median(lit));

    // A small change is followed gently. After a large one, the history shows the scene at another exposure.
    const bool jumps = math::abs(key - last) > 1;
    if (jumps) readings->cut = 1;
    if (!jumps && readings->settled != 0) key = mix(last, key, step);
    const float exposure =
        math::clamp(middle_grey(curve) / light_at(key), float{least_exposure}, float{most_exposure});
    readings->exposure = exposure;
    readings->settled = 1;
    readings->encoded_mean =
        held(key, [&](int level) { return tone_map(curve, grey(exposure * light_at(level))).g; }).mean;
  }

 private:
  struct Held {
    float share;  // in the histogram's counts
    float mean;
  };

  RELUME_PORTABLE static float light_at(float level) { return math::exp2(level + Histogram::darkest_stop); }

  // The pixels that the proxy holds at this key. They count in full up to two stops from it.
  template <class Value>
  [[nodiscard]] RELUME_PORTABLE Held held(float key, Value value) const {
    const int nearest = static_cast<int>(math::floor(key + 0.5F));
    const int last = math::at_most(nearest + held_stops, Histogram::levels - 1);
    float share = 0, sum = 0;
    for (int level = math::at_least(nearest - held_stops, 0); level <= last; ++level) {
      const float nearness =
          math::saturate((held_stops - math::abs(level - key)) * (1.0F / (held_stops - 2)));
      share += nearness * histogram.total(level);
      sum += nearness * histogram.total(level) * value(level);
    }
    return {share, share > 0 ? sum / share : 0};
  }

  // Moves the key to the mean of what it holds, until it rests.
  [[nodiscard]] RELUME_PORTABLE float centre_of_held(float key) const {
    for (int round = 0; round < 32; ++round) {
      const float move = held(key, [key](int level) { return level - key; }).mean;
      key += move;
      if (math::abs(move) < 1.0F / 256) break;
    }
    return key;
  }

  [[nodiscard]] RELUME_PORTABLE float median(float lit) const {
    int level = 0;
    for (float below = histogram.total(0); 2 * below < lit;) below += histogram.total(++level);
    return static_cast<float>(level);
  }
};

}  // namespace relume::frame
