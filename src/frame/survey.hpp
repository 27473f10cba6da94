#pragma once

#include "frame/image.hpp"
#include "frame/noise.hpp"
#include "frame/readings.hpp"

// Whole-frame questions, answered on the device: which way depth runs, and whether the scene was cut.
// Each takes samples, adds them up in a fixed order, and decides in a single thread.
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
