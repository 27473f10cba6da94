#pragma once

#include "frame/noise.hpp"
#include "frame/readings.hpp"
#include "frame/source.hpp"

// Whole-frame questions, answered on the device: the exposure, and which way depth runs. Each takes samples,
// adds them up in a fixed order, and decides in a single thread.
namespace relume::frame {

struct alignas(16) Tally {
  float x, y, z, w;
};

RELUME_PORTABLE Tally operator+(Tally p, Tally q) { return {p.x + q.x, p.y + q.y, p.z + q.z, p.w + q.w}; }

// One sample in each cell of a grid over the image; an image no larger than the grid is read whole.
// A thread takes four neighbouring cells of a row and leaves one tally.
struct Survey {
  static constexpr int columns = 64;
  static constexpr int rows = 128;
  static constexpr int cells_per_tally = 4;
  static constexpr int tally_count = (columns + 1) * rows;  // with the rows' sums
  static constexpr Size threads{columns, rows};

  Tally* tallies;

  [[nodiscard]] RELUME_PORTABLE Tally& part(int x, int y) const { return tallies[x * rows + y]; }
  [[nodiscard]] RELUME_PORTABLE Tally& row_sum(int y) const { return part(columns, y); }

  RELUME_PORTABLE static Size cells(Size image) {
    return {math::at_most(image.width, columns * cells_per_tally), math::at_most(image.height, int{rows})};
  }

  template <class Measure>
  RELUME_PORTABLE void sample(int x, int y, Size image, Measure measure) const {
    const Size grid = cells(image);
    Tally sum{};
    for (int cell = x * cells_per_tally; cell < (x + 1) * cells_per_tally; ++cell) {
      if (cell >= grid.width || y >= grid.height) break;
      // A fixed scatter within the cell: a regular grid would beat against stripes and checks.
      const std::uint32_t scatter = noise_seed(cell, y, 0);
      sum = sum + measure(place(cell, grid.width, image.width, scatter & 0xFFFF),
                          place(y, grid.height, image.height, scatter >> 16));
    }
    part(x, y) = sum;
  }

  RELUME_PORTABLE void sum_row(int y) const { row_sum(y) = add_up(&part(0, y), columns, rows); }
  [[nodiscard]] RELUME_PORTABLE Tally total() const { return add_up(&row_sum(0), rows, 1); }

 private:
  RELUME_PORTABLE static Tally add_up(const Tally* first, int count, int stride) {
    Tally sum{};
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#pragma unroll 16  // loads in flight together; all of them would not fit the registers
#endif
    for (int index = 0; index < count; ++index) sum = sum + first[index * stride];
    return sum;
  }

  RELUME_PORTABLE static int place(int cell, int cells, int pixels, std::uint32_t fraction) {
    return (cell * pixels + static_cast<int>(fraction * pixels >> 16)) / cells;
  }
};

// Extent: Survey::rows x 1.
struct SumRowsStage {
  static constexpr const char* kernel = "frame_sum_rows";
  Survey survey;

  RELUME_PORTABLE void operator()(int row, int /*y*/) const { survey.sum_row(row); }
};

inline constexpr float least_exposure = 0x1p-16F;
inline constexpr float most_exposure = 0x1p14F;

RELUME_PORTABLE bool is_exposure(float value) { return value >= least_exposure && value <= most_exposure; }

RELUME_PORTABLE bool is_usable_exposure(float exposure, float pre_exposure) {
  return is_exposure(exposure) && is_exposure(pre_exposure) && is_exposure(exposure / pre_exposure);
}

// Steers the proxy's mean toward 0.5.
RELUME_PORTABLE float step_exposure(float exposure, float encoded_mean) {
  if (!(encoded_mean > 0)) return exposure;
  const float factor = math::clamp(math::power(0.5F / encoded_mean, 1.1F), 0.25F, 4.0F);
  return math::clamp(exposure * factor, float{least_exposure}, float{most_exposure});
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
    if (restart_meter) now.next_exposure = 1, now.settled = 0;
    const float given = exposure_image ? first_value(exposure_image) : exposure;
    now.metered = is_usable_exposure(given, pre_exposure) ? 0 : 1;
    if (now.metered == 0) now.next_exposure = given / pre_exposure, now.settled = 1;
    now.exposure = now.next_exposure;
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

// In the steady state the meter takes one step, for the next frame. After a reset it takes up to 32 for this
// one.
enum class MeterRound { steady, settling, last_settling };

RELUME_PORTABLE bool meter_is_idle(const Readings& readings, MeterRound round) {
  return readings.metered == 0 || (round != MeterRound::steady && readings.settled != 0);
}

// Extent: Survey::columns x Survey::rows.
struct MeterStage {
  static constexpr const char* kernel = "frame_meter";
  Source source;
  Survey survey;
  const Readings* readings;
  MeterRound round;

  RELUME_PORTABLE void operator()(int x, int y) const {
    if (meter_is_idle(*readings, round)) return;
    const float exposure = readings->exposure;
    survey.sample(x, y, source.image.size, [&](int at_x, int at_y) {
      const Rgb proxy = source.read(at_x, at_y, exposure).proxy;
      return Tally{proxy.r + proxy.g + proxy.b, 3};
    });
  }
};

// Extent: 1 x 1.
struct StepExposureStage {
  static constexpr const char* kernel = "frame_step_exposure";
  Survey survey;
  Readings* readings;
  MeterRound round;

  RELUME_PORTABLE void operator()(int /*x*/, int /*y*/) const {
    if (meter_is_idle(*readings, round)) return;
    const Tally total = survey.total();
    const float mean = total.x / total.y;
    readings->encoded_mean = mean;
    if (round != MeterRound::steady && math::abs(mean - 0.5F) <= 0.002F) {
      readings->settled = 1;
      return;
    }
    readings->next_exposure = step_exposure(readings->exposure, mean);
    if (round != MeterRound::steady) readings->exposure = readings->next_exposure;
    if (round == MeterRound::last_settling && mean > 0) readings->settled = 1;
  }
};

// Extent: Survey::columns x Survey::rows.
struct CountDepthStage {
  static constexpr const char* kernel = "frame_count_depth";
  Image depth;
  Survey survey;

  // Votes: zeros against ones, low values against high ones, and values that differ from the first.
  RELUME_PORTABLE void operator()(int x, int y) const {
    const float first = depth.scalar(0, 0);
    survey.sample(x, y, depth.size, [&](int at_x, int at_y) {
      const float value = depth.scalar(at_x, at_y);
      const float at_end = value == 0 ? 1 : value == 1 ? -1 : 0;
      return Tally{at_end, value < 0.5F ? 1.0F : -1.0F, value != first ? 1.0F : 0.0F};
    });
  }
};

// The sky lies at the far end; where there is none, most of a scene does. Extent: 1 x 1.
struct JudgeDepthStage {
  static constexpr const char* kernel = "frame_judge_depth";
  Survey survey;
  Readings* readings;

  RELUME_PORTABLE void operator()(int /*x*/, int /*y*/) const {
    const Tally votes = survey.total();
    if (votes.z == 0) return;
    readings->depth_kind = (votes.x != 0 ? votes.x : votes.y) > 0 ? DepthKind::inverted : DepthKind::standard;
  }
};

}  // namespace relume::frame
