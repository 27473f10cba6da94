#include "files/compare.hpp"

#include <algorithm>
#include <cmath>

#include "base/utf8.hpp"
#include "files/conversion.hpp"
#include "files/cropping.hpp"
#include "files/picture_file.hpp"

namespace relume::files {
namespace {

constexpr int window_side = 11;

std::vector<double> gaussian(int taps) {
  std::vector<double> weights(taps);
  double sum = 0;
  for (int tap = 0; tap < taps; ++tap)
    sum += weights[tap] = std::exp(-std::pow((tap - (taps - 1) / 2.0) / 1.5, 2) / 2);
  for (double& weight : weights) weight /= sum;
  return weights;
}

// Weighted means over a window, of two signals a and b.
struct Moments {
  double a = 0, b = 0, squares = 0, product = 0;

  void add(const Moments& other, double weight) {
    a += weight * other.a;
    b += weight * other.b;
    squares += weight * other.squares;
    product += weight * other.product;
  }

  // Wang, Bovik, Sheikh and Simoncelli, 2004.
  [[nodiscard]] double similarity() const {
    constexpr double c1 = 0.01 * 0.01, c2 = 0.03 * 0.03;
    const double means = a * a + b * b;
    return (2 * a * b + c1) * (2 * (product - a * b) + c2) / ((means + c1) * (squares - means + c2));
  }
};

// Takes both pictures row by row, and keeps only the rows under the window.
class Similarity {
 public:
  explicit Similarity(Size size)
      : across_(gaussian(std::min(window_side, size.width))),
        down_(gaussian(std::min(window_side, size.height))),
        rows_(down_.size(), std::vector<Moments>(3 * (size.width - across_.size() + 1))) {}

  void add_row(std::span<const float> first, std::span<const float> second) {
    std::rotate(rows_.begin(), rows_.begin() + 1, rows_.end());
    for (std::size_t at = 0; Moments& moments : rows_.back()) {
      moments = {};
      for (std::size_t sample = at / 3 * 4 + at % 3; const double weight : across_) {
        const double a = first[sample], b = second[sample];
        moments.add({a, b, a * a + b * b, a * b}, weight);
        sample += 4;
      }
      ++at;
    }
    if (++rows_seen_ < down_.size()) return;
    for (std::size_t at = 0; at < rows_[0].size(); ++at, ++windows_) {
      Moments moments;
      for (std::size_t tap = 0; tap < down_.size(); ++tap) moments.add(rows_[tap][at], down_[tap]);
      sum_ += moments.similarity();
    }
  }

  [[nodiscard]] double mean() const { return sum_ / static_cast<double>(windows_); }

 private:
  std::vector<double> across_, down_;
  std::vector<std::vector<Moments>> rows_;
  std::size_t rows_seen_ = 0, windows_ = 0;
  double sum_ = 0;
};

Difference compare_as_stored(const Picture& first, const Picture& second) {
  const Size size = first.size();
  Similarity similarity(size);
  double squares = 0, largest = 0;
  std::vector<float> a(4 * static_cast<std::size_t>(size.width)), b(a.size());
  for (int y = 0; y < size.height; ++y) {
    load_row(first, y, a);
    load_row(second, y, b);
    for (std::size_t at = 0; at < a.size(); ++at) {
      if (at % 4 == 3) continue;
      if (!std::isfinite(a[at]) || !std::isfinite(b[at])) {
        if (a[at] != b[at] && !(std::isnan(a[at]) && std::isnan(b[at]))) {
          fail(Fault::format, "pixel ({}, {}) is {} in one and {} in the other", at / 4, y, a[at], b[at]);
        }
        a[at] = b[at] = 0;
      }
      const double error = std::abs(double{a[at]} - b[at]);
      squares += error * error;
      largest = std::max(largest, error);
    }
    similarity.add_row(a, b);
  }
  return {10 * std::log10(3 * static_cast<double>(size.area()) / squares), similarity.mean(), largest};
}

}  // namespace

Difference compare(const Picture& first, const Picture& second) {
  if (first.size() != second.size()) {
    fail(Fault::format, "the sizes differ: {}x{} and {}x{}", first.size().width, first.size().height,
         second.size().width, second.size().height);
  }
  const bool first_linear = first.samples() == Samples::f32;
  if (first_linear == (second.samples() == Samples::f32)) return compare_as_stored(first, second);
  return compare_as_stored(converted(first_linear ? first : second, Samples::u16),
                           first_linear ? second : first);
}

Difference compare_files(const std::filesystem::path& first, const std::filesystem::path& second) {
  Picture a = read_picture(first);
  Picture b = read_picture(second);
  if (a.window() != b.window()) {
    for (Picture* picture : {&a, &b}) *picture = in_window(*picture, picture->frame());
  }
  return about_file(utf8_path(first.string() + " and " + second.string()), [&] { return compare(a, b); });
}

}  // namespace relume::files
