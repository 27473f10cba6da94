#include "judge/score.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "judge/trace.hpp"

namespace relume {
namespace {

constexpr int rim_tokens = 4;
constexpr int colour_channels = 3;
constexpr double residual_scale = 0.25;

struct Energy {
  double error = 0;
  double exact = 0;

  void operator+=(const Energy& other) {
    error += other.error;
    exact += other.exact;
  }
  [[nodiscard]] double relative() const { return error == 0 ? 0 : std::sqrt(error / exact); }
};

bool is_head(const Tensor& tensor) { return tensor.format == TensorFormat::half; }

bool on_rim(Size grid, int x, int y) {
  return std::min({x, y, grid.width - 1 - x, grid.height - 1 - y}) < rim_tokens;
}

}  // namespace

Score score(const Tensor& tensor, Bytes fast_bytes, Bytes exact_bytes) {
  const std::vector<float> fast = to_floats(tensor, fast_bytes);
  const std::vector<float> exact = to_floats(tensor, exact_bytes);
  Energy whole;
  Energy rim;
  double colour_error = 0;
  std::size_t equal = 0;
  std::size_t index = 0;
  for (int y = 0; y < tensor.grid.height; ++y) {
    for (int x = 0; x < tensor.grid.width; ++x) {
      Energy token;
      for (int channel = 0; channel < tensor.channels; ++channel, ++index) {
        if (channel == colour_channels) colour_error += token.error;
        const double wanted = exact[index];
        const double difference = fast[index] - wanted;
        token += {difference * difference, wanted * wanted};
        equal += difference == 0 ? 1 : 0;
      }
      whole += token;
      if (on_rim(tensor.grid, x, y)) rim += token;
    }
  }
  const double mean_square = colour_error * residual_scale * residual_scale /
                             static_cast<double>(colour_channels * tensor.grid.area());
  return {.relative = whole.relative(),
          .rim = rim.relative(),
          .equal = static_cast<double>(equal) / static_cast<double>(index),
          .psnr = is_head(tensor) ? -10 * std::log10(mean_square) : 0,
          .finite = std::isfinite(whole.error)};
}

Verdict judge_segment(const Tensor& tensor, Bytes fast, Bytes exact) {
  const Score found = score(tensor, fast, exact);
  return {tensor.name, found,
          found.finite && found.relative <= segment_most_relative && found.rim <= segment_most_relative &&
              (is_head(tensor) || found.equal >= segment_least_equal)};
}

Verdict judge_whole(const Tensor& head, Bytes fast, Bytes exact) {
  const Score found = score(head, fast, exact);
  return {"end to end", found,
          found.finite && found.relative <= whole_most_relative && found.psnr >= whole_least_psnr};
}

std::string to_text(const Verdict& verdict) {
  const Score& score = verdict.score;
  std::string text = fmt::format("{:<10}  {:<6}  ", verdict.name, verdict.passed ? "ok" : "FAILED");
  if (!score.finite) return text + fmt::format("not finite, or not written  equal {:.2f}", score.equal);
  text += fmt::format("rel {:.3f}  rim {:.3f}  equal {:.2f}", score.relative, score.rim, score.equal);
  return score.psnr == 0 ? text : text + fmt::format("  PSNR {:.1f} dB", score.psnr);
}

}  // namespace relume
